PMU_TOOLS := $(addprefix $(BUILD)/tests/pmu-,tool step rows events day)
TEST_PROGRAMS += $(BUILD)/tests/libpmu.so $(PMU_TOOLS)

# The library defines functions that fortified headers would define too.
$(call objects,tests/pmu/preload.c): MODULE_CFLAGS = -U_FORTIFY_SOURCE

$(BUILD)/tests/libpmu.so: $(call objects,tests/pmu/preload.c tests/pmu/model.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^ -ldl -lm

$(BUILD)/tests/pmu-tool: $(call objects,tests/pmu/model.c)

$(PMU_TOOLS): $(BUILD)/tests/pmu-%: $(BUILD)/obj/tests/pmu/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(ARCHIVE) $(RECORD_LIBS)
