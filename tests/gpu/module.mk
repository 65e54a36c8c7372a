# scripts/nvml-header.sh gets the header; a CUDA toolkit has one too.
NVML_HEADER ?= $(firstword $(wildcard $(BUILD)/nvml/nvml.h /usr/local/cuda/include/nvml.h))
NVML_CFLAGS = $(addprefix -isystem ,$(dir $(NVML_HEADER))) -Wno-deprecated-declarations
STAND_IN_SOURCES := tests/gpu/stand_in.c tests/gpu/declarations.c
LINT_CFLAGS += $(NVML_CFLAGS)
UNCOMPILABLE += $(if $(NVML_HEADER),,$(STAND_IN_SOURCES))
TEST_PROGRAMS += $(if $(NVML_HEADER),$(BUILD)/tests/nvml/libnvidia-ml.so.1)
$(BUILD)/obj/tests/gpu/%.o: MODULE_CFLAGS = $(NVML_CFLAGS)

$(BUILD)/tests/nvml/libnvidia-ml.so.1: $(call objects,$(STAND_IN_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^

TEST_PROGRAMS += $(BUILD)/tests/gpu-ask
$(BUILD)/tests/gpu-ask: $(call objects,tests/gpu/ask.c collector/gpu/nvml.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

.PHONY: test-gpu
test-gpu: all $(BUILD)/tests/gpu-ask
	@NPERF_BUILD=$(abspath $(BUILD)) tests/gpu/hardware.sh

$(BUILD)/tests/nearness_test: $(call objects,spank/nearness.c)
