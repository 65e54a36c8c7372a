SHARED_SOURCES += $(wildcard machines/events/*.c)
EVENT_FILES := $(wildcard machines/events/*.events machines/events/*.common)
DATA += $(EVENT_FILES:machines/events/%=$(BUILD)/share/nperf/events/%)

$(BUILD)/share/nperf/events/%: machines/events/%
	install -D -m 644 $< $@
