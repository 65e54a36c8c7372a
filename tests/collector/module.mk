TEST_PROGRAMS += $(BUILD)/tests/os-load $(BUILD)/tests/record-value

$(BUILD)/tests/os-load: $(call objects,tests/collector/os_load.c)
$(BUILD)/tests/record-value: $(call objects,tests/collector/record_value.c)

$(BUILD)/tests/os-load $(BUILD)/tests/record-value: $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(ARCHIVE) $(RECORD_LIBS) -pthread
