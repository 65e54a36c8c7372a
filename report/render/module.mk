$(call objects,report/render/page.c): report/render/page.css report/render/page.js
