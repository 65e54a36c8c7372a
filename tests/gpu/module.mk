# scripts/nvml-header.sh gets the header; a CUDA toolkit has one too.
NVML_HEADER ?= $(firstword $(wildcard $(BUILD)/nvml/nvml.h /usr/local/cuda/include/nvml.h))
NVML_CFLAGS = $(addprefix -isystem ,$(dir $(NVML_HEADER))) -Wno-deprecated-declarations
LINT_CFLAGS += $(NVML_CFLAGS)
UNCOMPILABLE += $(if $(NVML_HEADER),,$(wildcard tests/gpu/*.c))
TEST_PROGRAMS += $(if $(NVML_HEADER),$(BUILD)/tests/nvml/libnvidia-ml.so.1)
$(BUILD)/obj/tests/gpu/%.o: MODULE_CFLAGS = $(NVML_CFLAGS)

$(BUILD)/tests/nvml/libnvidia-ml.so.1: $(call objects,$(wildcard tests/gpu/*.c))
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^

.PHONY: test-gpu
test-gpu: all
	@NPERF_BUILD=$(abspath $(BUILD)) tests/gpu/hardware.sh

$(BUILD)/tests/nearness_test: $(call objects,spank/nearness.c)
