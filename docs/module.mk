DATA += $(patsubst docs/%,$(BUILD)/share/doc/nperf/%,$(wildcard docs/*.md docs/images/*))
DATA += $(addprefix $(BUILD)/share/man/,man1/nperf.1 man5/nperf.conf.5 man8/nperf-plugin.8)

$(BUILD)/share/doc/nperf/%: docs/%
	install -D -m 644 $< $@

.SECONDEXPANSION:
$(BUILD)/share/man/%: docs/man/$$(@F)
	install -D -m 644 $< $@
