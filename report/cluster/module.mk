TEST_PROGRAMS += $(BUILD)/tests/multiply-jobs

$(BUILD)/tests/multiply-jobs: $(call objects,tests/tools/multiply_jobs.c) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(SHARED_LIBS)
