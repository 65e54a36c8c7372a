# The doctor asks as the collector would, and reads the plugin's release from its ELF file.
SHARED_SOURCES += collector/gpu/nvml.c
$(BUILD)/bin/nperf: RECORD_LIBS += $(call package_libs,libelf) -ldl
