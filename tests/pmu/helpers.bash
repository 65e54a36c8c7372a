# For tests and benchmarks over the simulated PMU. They need ROOT and BUILD, and work in the
# current folder. With LIKWID_PREFIX they take likwid-perfctr from there, as the build does.
# shellcheck shell=bash

export PERFCTR=${LIKWID_PREFIX:+$LIKWID_PREFIX/bin/}likwid-perfctr

# Before a command whose timing matters. Without the privilege, nice only complains.
# shellcheck disable=SC2034
URGENTLY=(nice -n -20)

need_simulator() {
    [ "$(uname -m)" = x86_64 ] || skip "the simulated PMU is an x86's"
    ldd "$BUILD/libexec/nperf/nperf-counters" | grep -q liblikwid || skip "built without LIKWID"
}

# The script of rates that most tests use for an architecture.
standard_rules() {
    cat "$ROOT/tests/pmu/${1%[0-9]}.script"
}

# wrap FILE COMMAND: writes a script that runs the command, which is shell text.
wrap() {
    printf '#!/bin/sh\n%s "$@"\n' "$2" | install -m 755 /dev/stdin "$1"
}

# simulate ARCHITECTURE SOCKETS CORES_PER_SOCKET [NUMA_DOMAINS_PER_SOCKET] <RULES
# Makes the machine, "simulated" to run a program on it, nperf.conf to let nperf count there, and
# "slices CPU COUNT" to wait until it has counted so often.
simulate() {
    local programs=${PREFIX:-$BUILD}/libexec/nperf domains=${4:-1}
    "$ROOT/tests/pmu/machine.sh" "$PWD/machine" "$1" "$2" "$3"
    "$BUILD/tests/pmu-tool" machine accesses >/dev/null
    wrap simulated "PMU_MACHINE='$PWD/machine' LD_PRELOAD='$BUILD/tests/libpmu.so' exec"
    wrap slices "exec '$BUILD/tests/pmu-tool' '$PWD/machine' slices"
    wrap counters "exec '$PWD/simulated' '$programs/nperf-counters'"
    wrap collect "HWLOC_SYNTHETIC='pack:$2 numa:$domains core:$(($3 / domains)) pu:1' \
        exec '$programs/nperf-collect'"
    printf '[nperf]\nstore=%s\nruntime_dir=%s\ncounters_command=%s\ncollect_command=%s\n' \
        "$PWD"/{store,run,counters,collect} | install -m 644 /dev/stdin nperf.conf
}

pmu() {
    "$BUILD/tests/pmu-tool" machine "$@"
}

# step JOB.STEP JOB_CPUS STEP_CPUS COMMAND...: with the options in $OPTIONS. Leaves the rows of its
# record in the file JOB.STEP.
step() {
    local job=${1%.*} step=${1#*.}
    "$BUILD/tests/pmu-step" ./collect "$PWD/nperf.conf" \
        "options code=off,interval=0.15${OPTIONS:+,$OPTIONS}" \
        "fact job.origin slurm" "fact job.id $job" "fact step.id $step" "fact job.cpus $2" \
        "fact step.cpus $3" -- "${@:4}" &&
        "$BUILD/tests/pmu-rows" store/*/"$job/$step".*.h5 >"$1"
}

# begin_step JOB.STEP JOB_CPUS STEP_CPUS: returns once its collector runs. It lasts until end_step.
begin_step() {
    # shellcheck disable=SC2016
    step "$@" timeout 120 sh -c 'touch "$0"; while [ -e "$0" ]; do sleep 0.02; done' "$1.runs" 3>&- &
    echo $! >"$1.pid"
    soon test -e "$1.runs"
}

end_step() {
    rm "$1.runs"
    wait "$(<"$1.pid")"
}

# For a test that has failed halfway.
end_steps() {
    local mark
    for mark in *.runs; do
        [ ! -e "$mark" ] || end_step "${mark%.runs}" || true
    done
}

# The owner and then its workers: those that name this folder's rendezvous.
owner_processes() {
    local owner
    owner=$(pgrep --oldest --full "nperf-counters $PWD/run\$") && echo "$owner" &&
        { pgrep --parent "$owner" || true; }
}

owner_is_gone() {
    ! owner_processes >/dev/null
}

# soon COMMAND...: tries for up to 20 s.
soon() {
    local end=$((SECONDS + 20))
    until "$@"; do
        [ $SECONDS -lt $end ] || { echo "never true: $*" >&2 && return 1; }
        sleep 0.05
    done
}

stop_owner() {
    local owner
    owner=$(owner_processes | head -n 1)
    [ -z "$owner" ] || kill "$owner" 2>/dev/null || true
    soon owner_is_gone
}

is_counting() {
    [ -n "$(pmu programmed)" ]
}

# mean FILE COLUMN: over the rows that have a value; nothing if none has.
mean() {
    awk -v name="$2" '$1 == "seconds" { split($0, seconds) }
        $1 == name { for (i = 2; i <= NF; i++) if ($i != "nan") { sum += $i * seconds[i]; time += seconds[i] } }
        END { if (time) printf "%.8g", sum / time }' "$1"
}

# shape FILE COLUMN EXPECTED: a letter for each row: "v" for values within 20% of the
# expected one, "-" for none, and "X" for a wrong one. A single row is only as exact as the
# machine is quiet.
shape() {
    awk -v name="$2" -v expected="$3" '$1 == name { for (i = 2; i <= NF; i++)
        printf "%s", $i == "nan" ? "-" : ($i > 0.8 * expected && $i < 1.2 * expected) ? "v" : "X" }' "$1"
}

fact() {
    awk -v name="$2" '$1 == name { print $2 }' "$1"
}

# has FILE SHARE COLUMN=MEAN...
has() {
    local pair
    for pair in "${@:3}"; do
        within "$(mean "$1" "${pair%=*}")" "${pair#*=}" "$2" || { echo "in ${pair%=*}" >&2 && return 1; }
    done
}

# lacks FILE REASON METRIC...: no row has a value, and the record says why.
lacks() {
    local metric
    for metric in "${@:3}"; do
        [ "$(mean "$1" "$metric")$(fact "$1" "missing.$metric")" = "$2" ] ||
            { echo "$metric is not missing as $2:" >&2 && grep "$metric" "$1" >&2 && return 1; }
    done
}

# looks_like FILE COLUMN EXPECTED PATTERN: its shape matches the regular expression.
looks_like() {
    local found
    found=$(shape "$1" "$2" "$3")
    [[ $found =~ ^$4$ ]] || { echo "$2 has the shape '$found', not '$4'" >&2 && return 1; }
}

give_lock_away() {
    local lock=machine/root/var/run/likwid.lock
    if [ "$(id -u)" = 0 ]; then install -o 1 /dev/null $lock; else ln -s / $lock; fi
}

# perfctr_sum FILE METRIC: from the output of "likwid-perfctr -O", over all CPUs.
perfctr_sum() {
    awk -F, -v name="$2 STAT" '$1 == name { sum += $2 } END { printf "%.8g", sum * 1e6 }' "$1"
}
