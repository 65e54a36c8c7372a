# Loaded by every bats file.
# shellcheck shell=bash disable=SC2034

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
NPERF=$BUILD/bin/nperf
PUBLIC_DATA=${NPERF_PUBLIC_DATA:-$ROOT/../shared/data}

# Gives the test a working folder, a store and a home of its own.
isolate() {
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$BATS_TEST_TMPDIR XDG_DATA_HOME=$BATS_TEST_TMPDIR/data
    unset NPERF_CONFIG
}

need_public_data() {
    [ -d "$PUBLIC_DATA/$1" ] || skip "the public data set $1 is not in $PUBLIC_DATA"
}

# xpath FILE EXPRESSION: its value as a string.
xpath() {
    xmllint --xpath "string($2)" "$1"
}

# verdict FILE, metric FILE NAME: of the whole job in an XML summary.
verdict() {
    xpath "$1" /job/verdict/@pattern
}

metric() {
    xpath "$1" "/job/metrics/metric[@name='$2']/@value"
}

# within ACTUAL EXPECTED SHARE
within() {
    between "$1" "$(awk "BEGIN { printf \"%.12g\", $2 * (1 - $3) }")" \
        "$(awk "BEGIN { printf \"%.12g\", $2 * (1 + $3) }")"
}

# between ACTUAL LOW HIGH
between() {
    awk -v x="$1" -v low="$2" -v high="$3" \
        'BEGIN { exit !(x ~ /^-?[0-9.]/ && x + 0 >= low + 0 && x + 0 <= high + 0) }' && return
    echo "'$1' is not between $2 and $3" >&2
    return 1
}
