TOOLS := $(addprefix $(BUILD)/tests/,make-job multiply-jobs render-sample)
TEST_PROGRAMS += $(TOOLS)

$(BUILD)/tests/make-job: $(call objects,tests/tools/make_job.c tests/tools/synthetic.c)
$(BUILD)/tests/multiply-jobs: $(call objects,tests/tools/multiply_jobs.c)
$(BUILD)/tests/render-sample: $(call objects,tests/tools/render_sample.c)

$(TOOLS): $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(ARCHIVE) $(SHARED_LIBS)
