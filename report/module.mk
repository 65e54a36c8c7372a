SHARED_SOURCES += $(filter-out report/commands/%,$(wildcard report/*/*.c))
PROGRAMS += $(BUILD)/bin/nperf
DATA += $(patsubst etc/%,$(BUILD)/share/nperf/%,$(wildcard etc/*.conf etc/*.xsd etc/nperf.conf.sample))

$(BUILD)/bin/nperf: $(call objects,$(wildcard report/commands/*.c)) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(call package_libs,hwloc libxml-2.0 sqlite3 zlib) $(RECORD_LIBS)

$(BUILD)/share/nperf/%: etc/%
	install -D -m 644 $< $@
