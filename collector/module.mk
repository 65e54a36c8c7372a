# The folders of the sources append to COLLECT_SOURCES and COLLECT_LIBS. Make may read them before
# or after this file, hence the second expansion.
COLLECT_PURE := collector/schedule.c collector/rows.c
SHARED_SOURCES += $(COLLECT_PURE)
COLLECT_SOURCES += $(filter-out $(COLLECT_PURE),$(wildcard collector/*.c))
PROGRAMS += $(BUILD)/libexec/nperf/nperf-collect

.SECONDEXPANSION:
$(BUILD)/libexec/nperf/nperf-collect: $$(call objects,$$(COLLECT_SOURCES)) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(COLLECT_LIBS) $(call package_libs,hwloc) $(RECORD_LIBS)
