# In the archive, for the unit tests. The collector names os.c itself.
SHARED_SOURCES += $(filter-out collector/os/os.c,$(wildcard collector/os/*.c))
COLLECT_SOURCES += collector/os/os.c
