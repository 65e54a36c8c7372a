COLLECT_SOURCES += $(wildcard collector/gpu/*.c)
COLLECT_LIBS += -ldl
