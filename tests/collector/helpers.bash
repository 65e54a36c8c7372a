# For tests of the collector through "nperf run".
# shellcheck shell=bash disable=SC2034

LOAD=$BUILD/tests/os-load

# With a machine named, nperf run does not measure this one.
NPERF_RUN=("$NPERF" run --machine icelake-8360y --set "counters=off,code=off")

# The path of the test's only record.
record() {
    find "$XDG_DATA_HOME" -name '*.h5' ! -name '.*' 2>/dev/null | grep .
}

# value ARGUMENT...: see record_value.c.
value() {
    "$BUILD/tests/record-value" "$(record)" "$@"
}

# The process id of the collector that writes to the given store, or else to the test's.
collector_pid() {
    pgrep -f -- "nperf-collect --store ${1:-$XDG_DATA_HOME/nperf}\$"
}

# soon COMMAND...: tries for up to 20 s.
soon() {
    local end=$((SECONDS + 20))
    until "$@" >/dev/null; do
        [ $SECONDS -lt $end ] || { echo "never true: $*" >&2 && return 1; }
        sleep 0.02
    done
}

first_cpu() {
    grep -oP 'Cpus_allowed_list:\s*\K\d+' /proc/self/status
}
