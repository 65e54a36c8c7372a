# Loops are decoded on x86-64 only, and not with WITH_ZYDIS=0.
WITH_ZYDIS ?= $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),1,0)

CODE_SOURCES := $(filter-out %/source.c %/no_decoder.c,$(wildcard collector/code/*.c))
CODE_LIBS = $(call package_libs,libelf)
ifeq ($(WITH_ZYDIS),1)
CODE_SOURCES += $(wildcard collector/code/x86/*.c)
CODE_LIBS += -lZydis
else
CODE_SOURCES += collector/code/no_decoder.c
endif

SHARED_SOURCES += $(CODE_SOURCES)
SHARED_LIBS += $(CODE_LIBS)
COLLECT_SOURCES += collector/code/source.c
COLLECT_LIBS += $(CODE_LIBS)
DATA += $(BUILD)/share/nperf/code-classes.conf

$(BUILD)/share/nperf/code-classes.conf: collector/code/code-classes.conf
	install -D -m 644 $< $@

# The archive is made anew when the choice changes. Under .SECONDARY, a missing file alone would not
# make it so.
ZYDIS_CHOICE := $(BUILD)/obj/with-zydis-$(WITH_ZYDIS)
$(if $(wildcard $(ZYDIS_CHOICE)),,$(eval .PHONY: $(ZYDIS_CHOICE)))
$(BUILD)/obj/collector/code/profile.o: $(ZYDIS_CHOICE)
$(ZYDIS_CHOICE):
	@mkdir -p $(@D)
	@rm -f $(BUILD)/obj/with-zydis-*
	@touch $@
