SHARED_SOURCES += $(wildcard common/*.c)
