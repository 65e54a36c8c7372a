#!/usr/bin/env bats
# nperf machine, with real measurements. How high they come out is for tests/bench/ceilings.sh.

load ../helpers

setup_file() {
    unset SLURM_JOB_ID SLURM_JOBID NPERF_CONFIG
    export MEASURED=$BATS_FILE_TMPDIR/measured.xml
    XDG_DATA_HOME=$BATS_FILE_TMPDIR "$NPERF" machine measure -o "$MEASURED"
}

setup() {
    isolate
    OWN=$XDG_DATA_HOME/nperf/machines
}

# ceiling NAME: of one core.
ceiling() {
    xpath "$MEASURED" "/machine/ceiling[@name='$1' and @cores=1]/@value"
}

ratio() {
    awk "BEGIN { print $(ceiling "$1") / $(ceiling "$2") }"
}

first_cpu() {
    awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status
}

# run_and_stat FILE: notes which machine file is there after a run.
run_and_stat() {
    "$NPERF" run -- true && stat -c '%i %y' "$OWN"/*.xml >"$1"
}

need_unknown_node() {
    ! "$NPERF" machine show &>/dev/null || skip "a shipped machine file matches this node"
}

@test "shipped, sample and measured files follow the schema" {
    xmllint --noout --schema "$BUILD/share/nperf/machine.xsd" "$BUILD"/share/nperf/machines/*.xml \
        "$ROOT/tests/data/machine-v1.xml" "$MEASURED"
}

@test "measured ceilings stand in the order that any CPU has" {
    between "$(ceiling flops_dp)" 1e9 5e11
    between "$(ratio flops_sp flops_dp)" 1.3 3
    between "$(ratio flops_dp flops_scalar)" 1.3 12
    between "$(ratio l1 l2)" 0.9 10
    between "$(ratio l2 memory)" 1.2 50
    between "$(ceiling memory)" 1e9 2e11
    between "$(xpath "$MEASURED" /machine/@clock)" 5e8 7e9
}

@test "show gives a shipped type's ceilings with their sources, in every format" {
    run -0 "$NPERF" machine show icelake-8360y
    [[ $output == *"2 sockets, 72 cores"* && $output == *"77.3 GB/s"*"Afzal et al."* ]]
    "$NPERF" machine show icelake-8360y -o copy.xml
    "$NPERF" machine show --machine copy.xml -o copy.json
    [ "$(jq '.ceilings[] | select(.name == "memory" and .cores == 72).value / 1e8' copy.json)" = 3046 ]
    "$NPERF" machine show copy.xml --format csv | grep -q '^memory,18,'
    "$NPERF" machine show copy.xml --format html | grep -q '<svg'
}

@test "list marks this node's file, and names a damaged one" {
    mkdir -p "$OWN"
    cp "$MEASURED" "$OWN/mine.xml"
    echo '<machine>' >"$OWN/torn.xml"
    run -0 --separate-stderr "$NPERF" machine list
    [[ ${lines[1]} == *measured*"this node" && $output == *sapphirerapids-8470* ]]
    # shellcheck disable=SC2154
    [[ $stderr == *torn.xml:* ]]
    between "$("$NPERF" machine list --format json | jq '.machines | length')" 9 1000
}

@test "wrong use is explained" {
    run -2 "$NPERF" machine
    [[ $output == *"measure, show, list or check"* ]]
    run -2 "$NPERF" machine list icelake-8360y
    run -1 "$NPERF" machine show icelake
    [[ $output == *"known ones are"*icelake-8360y* ]]
    run -1 "$NPERF" machine check grace-superchip
    [[ $output == *"lacks the clock, levels or ceilings"* ]]
}

@test "nothing is benchmarked in a Slurm job that has only part of the node" {
    export SLURM_JOB_ID=1 SLURM_CPUS_ON_NODE=0
    run -1 "$NPERF" machine measure
    [[ $output == *--exclusive* ]]
    run -1 "$NPERF" machine check
    "$NPERF" run -- true
    [ ! -e "$OWN" ]
}

@test "a measurement on one core of several claims no more memory bandwidth than it saw" {
    local cores domains
    cores=$(xpath "$MEASURED" /machine/@cores) domains=$(xpath "$MEASURED" /machine/@numa_domains)
    [ "$cores" -gt "$domains" ] || skip "a NUMA domain has only one core"
    run -0 taskset -c "$(first_cpu)" "$NPERF" machine measure
    [[ $output == *"may use 1 of the node's $cores cores"* && $output == *"copy $OWN/"* ]]
    [ "$("$NPERF" machine list --format json | jq '.machines[0] | has("memory")')" = false ]
}

@test "two runs at once measure an unknown node once" {
    need_unknown_node
    run_and_stat first 3>&- &
    run_and_stat second
    wait $!
    run_and_stat third
    cmp first second
    cmp first third
    run -0 "$NPERF" machine show
}

@test "check finds the term that a machine file has wrong, and saves a record" {
    # A tenth of the real bandwidth of memory, so that its term is the largest on any CPU.
    awk -F 'value="' '/(name|level)="memory"/ && NF == 2 {
        rest = $2; sub(/^[^"]*/, "", rest); print $1 FS $2 / 10 rest; next } 1' "$MEASURED" >wrong.xml
    "$NPERF" machine check wrong.xml -o check.xml
    local run="//run[@stencil='3d-star-variable' and @edge=344 and @cores=1]"
    [ "$(xpath check.xml "$run/@data")" = memory ]
    [ "$(xpath check.xml "$run/@outcome")" = faster ]
    between "$(xpath check.xml "count(//run[@outcome='faster' and @term='memory'])")" 5 1000
    [ "$(xpath check.xml "//fact[@name='node.kernel']/@value")" = "$(uname -r)" ]

    "$NPERF" report check1 -o report.xml
    [ "$(xpath report.xml 'count(//region)')" = "$(xpath check.xml 'count(//run)')" ]
    within "$(xpath report.xml "//region[@name='3d-star-variable N=344 cores=1']//metric[@name='flop_rate']/@value")" \
        "$(xpath check.xml "$run/@updates") * 14" 0.01
}
