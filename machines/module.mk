SHARED_SOURCES += $(wildcard machines/*.c)
DATA += $(patsubst machines/types/%,$(BUILD)/share/nperf/machines/%,$(wildcard machines/types/*.xml))

$(BUILD)/share/nperf/machines/%: machines/types/%
	install -D -m 644 $< $@

# What the benchmark measures must not depend on the site's CFLAGS.
$(call objects,machines/kernels.c): MODULE_CFLAGS := -O2 -ffp-contract=fast -falign-loops=64
