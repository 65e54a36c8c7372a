#!/bin/bash
# fuzz.sh SECONDS TARGET...: runs libFuzzer on each target in turn, from the files in inputs/TARGET
# and from what earlier runs have found. It fails if an input crashes, leaks, takes ten seconds or
# asks for 2 GiB. Mend the cause and copy that input to inputs/TARGET, which "make test" replays.
set -euo pipefail

readonly seconds=$1
shift
inputs=$(dirname "$0")/inputs
declare -i status=0

export G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1
for target in "$@"; do
    work=$NPERF_BUILD/runs/$target
    mkdir -p "$work/corpus"
    if FUZZ_TARGET=$target "$NPERF_BUILD/tests/fuzzer" -max_total_time="$seconds" -timeout=10 \
        -max_len=16384 -artifact_prefix="$work/" "$work/corpus" "$inputs/$target" \
        >"$work/log" 2>&1; then
        echo "$target: $(tail -n 1 "$work/log")"
    else
        echo "$target: failed; see $work/log" >&2
        grep -E '^SUMMARY|Test unit written' "$work/log" >&2 || true
        status=1
    fi
done
exit "$status"
