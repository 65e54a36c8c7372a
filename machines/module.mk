SHARED_SOURCES += $(wildcard machines/*.c)
DATA += $(patsubst machines/types/%,$(BUILD)/share/nperf/machines/%,$(wildcard machines/types/*.xml))

$(BUILD)/share/nperf/machines/%: machines/types/%
	install -D -m 644 $< $@
