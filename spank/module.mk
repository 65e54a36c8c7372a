PROGRAMS += $(BUILD)/lib/slurm/nperf.so

# The parts that call no function of Slurm's, so that the unit tests can link them.
SHARED_SOURCES += $(patsubst %,spank/%.c,binding cgroup environment message placement settings trust)

# Slurm loads only a plugin that was built with the headers of its own release.
SLURM_PREFIX ?= $(patsubst %/bin/sbatch,%,$(realpath $(shell command -v sbatch)))
SLURM_CFLAGS = $(addprefix -isystem ,$(filter-out /usr/include,$(SLURM_PREFIX:%=%/include)))
LINT_CFLAGS += $(SLURM_CFLAGS)
$(BUILD)/obj/spank/%.o: MODULE_CFLAGS = $(SLURM_CFLAGS)

$(BUILD)/lib/slurm/nperf.so: $(call objects,$(wildcard spank/*.c) common/options.c) spank/exports.lds
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--version-script=spank/exports.lds -o $@ $(filter %.o,$^) \
		$(call package_libs,hwloc) -ldl

DATA += $(BUILD)/share/nperf/plugstack.conf.sample
