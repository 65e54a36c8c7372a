# Real programs with known behaviour, for the demo and the verdict tests. They are built for this
# machine, with the same flags whatever nperf itself is built with.
WORKLOAD_CFLAGS := -std=gnu11 -O3 -g -march=native -Wall -Wextra
TEST_PROGRAMS += $(BUILD)/tests/workload $(BUILD)/tests/mpi-workload
LINT_CFLAGS += $(call package_cflags,ompi-c)

$(BUILD)/tests/workload: tests/workloads/workload.c
	@mkdir -p $(@D)
	$(CC) $(WORKLOAD_CFLAGS) -fopenmp -o $@ $< -lm

$(BUILD)/tests/mpi-workload: tests/workloads/mpi_workload.c
	@mkdir -p $(@D)
	$(CC) $(WORKLOAD_CFLAGS) $(call package_cflags,ompi-c) -o $@ $< $(call package_libs,ompi-c)

.PHONY: demo
demo:
	@$(MAKE) -s -j"$$(nproc)" all $(BUILD)/tests/workload $(BUILD)/tests/mpi-workload
	@NPERF_BUILD=$(abspath $(BUILD)) tests/workloads/demo.sh
