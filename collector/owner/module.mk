# WITH_LIKWID=0 leaves only the kernel's generic events. LIKWID_PREFIX names a site's own LIKWID.
WITH_LIKWID ?= 1
LIKWID_CFLAGS := $(if $(LIKWID_PREFIX),-isystem $(LIKWID_PREFIX)/include)
LIKWID_LIBS := $(foreach lib,$(LIKWID_PREFIX:%=%/lib),-L$(lib) -Xlinker -rpath=$(lib)) -llikwid

OWNER_PURE := $(addprefix collector/owner/,figures.c checks.c rotation.c node_state.c)
OWNER_LIKWID := collector/owner/likwid.c collector/owner/no_likwid.c
OWNER_SOURCES := $(filter-out $(OWNER_PURE) $(OWNER_LIKWID),$(wildcard collector/owner/*.c))
ifeq ($(WITH_LIKWID),0)
OWNER_SOURCES += collector/owner/no_likwid.c
LIKWID_LIBS :=
else
OWNER_SOURCES += collector/owner/likwid.c
endif

SHARED_SOURCES += $(OWNER_PURE)
PROGRAMS += $(BUILD)/libexec/nperf/nperf-counters

$(call objects,collector/owner/likwid.c): MODULE_CFLAGS = $(LIKWID_CFLAGS)

$(BUILD)/libexec/nperf/nperf-counters: $(call objects,$(OWNER_SOURCES)) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIKWID_LIBS) $(GLIB_LIBS)
