TEST_PROGRAMS += $(BUILD)/tests/make-job $(BUILD)/tests/render-sample

$(BUILD)/tests/make-job: $(call objects,tests/tools/make_job.c tests/tools/synthetic.c)
$(BUILD)/tests/render-sample: $(call objects,tests/tools/render_sample.c)

$(BUILD)/tests/make-job $(BUILD)/tests/render-sample: $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(ARCHIVE) $(SHARED_LIBS)
