.PHONY: test-faults
TEST_PROGRAMS += $(BUILD)/tests/announce

$(BUILD)/tests/announce: $(call objects,tests/faults/announce.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(GLIB_LIBS)

SEED ?= 1
JOBS ?= 500
test-faults: test-programs
	@NPERF_BUILD=$(abspath $(BUILD)) tests/faults/run.sh $(SEED) $(JOBS)
