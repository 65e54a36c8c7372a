# WITH_LIKWID=0 leaves only the kernel's generic events. LIKWID_PREFIX names a site's own LIKWID.
# Debian has it for x86-64 only.
WITH_LIKWID ?= $(if $(LIKWID_PREFIX)$(filter x86_64,$(shell uname -m)),1,0)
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

# Its name holds the choice, so that another choice rebuilds what depends on it.
LIKWID_CHOICE := $(BUILD)/obj/likwid-$(WITH_LIKWID)$(subst /,-,$(LIKWID_PREFIX)).choice
$(if $(wildcard $(LIKWID_CHOICE)),,$(eval .PHONY: $(LIKWID_CHOICE)))
$(LIKWID_CHOICE):
	@mkdir -p $(@D)
	@rm -f $(@D)/likwid-*.choice
	@touch $@

$(call objects,$(OWNER_LIKWID)): $(LIKWID_CHOICE)

$(BUILD)/libexec/nperf/nperf-counters: $(call objects,$(OWNER_SOURCES)) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIKWID_LIBS) $(GLIB_LIBS)
