# In the archive, for the unit tests.
SHARED_SOURCES += $(filter-out collector/node/source.c,$(wildcard collector/node/*.c))
COLLECT_SOURCES += collector/node/source.c
