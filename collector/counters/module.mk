SHARED_SOURCES += collector/counters/series.c collector/counters/rendezvous.c
COLLECT_SOURCES += collector/counters/source.c
