#!/usr/bin/env bats
# Inputs at and beyond the limits that the manual states, under a cap on memory and CPU time.

load ../helpers

setup() {
    isolate
}

# capped MIB ARGUMENT...: nperf with that much memory. The minute only stops a runaway.
capped() {
    prlimit --data=$(($1 << 20)) --cpu=60 "$NPERF" "${@:2}"
}

# likwid_table CPUS ROWS: ten seconds in which each CPU reads 64 MB/s.
likwid_table() {
    awk -v cpus="$1" -v rows="$2" '
        function row(names, value) {
            printf "%s", names
            for (cpu = 0; cpu < cpus; cpu++) printf ",%s", value ? value : "HWThread " cpu
            print ""
        }
        BEGIN {
            row("Event,Counter"); row("Runtime (RDTSC) [s],TSC", 10)
            row("CAS_COUNT_RD,MBOX0C0", 5e6); row("CAS_COUNT_WR,MBOX0C1", 5e6)
            for (r = 2; r < rows; r++) row("OTHER_" r ",PMC0", 1)
        }'
}

# caliper_profile REGIONS NESTED: region N takes N seconds, beside or within the one before.
caliper_profile() {
    awk -v regions="$1" -v nested="$2" 'BEGIN {
        print "__rec=node,id=12,attr=10,data=256,parent=3"
        print "__rec=node,id=13,attr=8,data=region,parent=12"
        print "__rec=node,id=14,attr=8,data=sum#time.duration,parent=5"
        print "__rec=node,id=15,attr=8,data=cluster,parent=3"
        for (r = 1; r <= regions; r++) {
            parent = nested && r > 1 ? ",parent=" 19 + r : ""
            print "__rec=node,id=" 20 + r ",attr=13,data=r" r parent
            if (!nested || r == regions) print "__rec=ctx,ref=" 20 + r ",attr=14,data=" r
        }
        print "__rec=globals,attr=15,data=site"
    }'
}

# stretch_record FILE DATASET,... LENGTH: declares that many rows, and stores no more than before.
stretch_record() {
    /usr/bin/python3 - "$@" <<'END'
import sys, h5py
with h5py.File(sys.argv[1], "r+") as record:
    for name in sys.argv[2].split(","):
        old = record.pop(name)[:]
        shape = (int(sys.argv[3]),) + old.shape[1:]
        record.create_dataset(name, shape, old.dtype, chunks=old.shape)[: len(old)] = old
END
}

@test "a small record that declares too many values or columns is refused unread" {
    likwid_table 2 2 >run.csv
    "$NPERF" import run.csv
    stored=("$XDG_DATA_HOME"/nperf/*/*/*.h5)
    cp "${stored[0]}" long.h5
    cp "${stored[0]}" wide.h5
    stretch_record long.h5 time,samples $(((1 << 28) + 1))
    stretch_record wide.h5 columns 65537
    for file in long.h5 wide.h5; do
        run -1 capped 100 report "$file"
        [[ $output == *"$file"*"too large"* ]]
    done
}

@test "a LIKWID table has 16,384 CPUs and no more" {
    likwid_table 16384 2 >run.csv
    capped 200 report run.csv -o job.xml
    within "$(metric job.xml memory_bandwidth)" '16384 * 64e6' 0.001
    likwid_table 16385 2 >run.csv
    run -1 capped 200 report run.csv
    [[ $output == *"'HWThread 16384' is no CPU from 0 to 16383"* ]]
}

@test "a LIKWID table has 1,024 rows and no more" {
    likwid_table 2 1024 >run.csv
    capped 100 report run.csv -o job.xml
    within "$(metric job.xml memory_bandwidth)" 128e6 0.001
    likwid_table 2 1025 >run.csv
    run -1 capped 100 report run.csv
    [[ $output == *"more than 1024 rows"* ]]
}

@test "a file that unpacks to over 1 GiB is refused" {
    yes | head -c 16M | gzip >part.gz
    for _ in {1..65}; do cat part.gz; done >large.gz
    run -1 capped 2200 report large.gz
    [[ $output == *"large.gz: it holds more than 1 GiB"* ]]
}

@test "of more than 5,000 Caliper regions the longest are kept" {
    caliper_profile 5001 0 >run.cali
    capped 200 report run.cali -o job.xml
    [ "$(xpath job.xml 'count(/job/regions/region)')" = 5000 ]
    [ "$(xpath job.xml 'count(/job/regions/region[@name="r1"])')" = 0 ]
}

@test "Caliper regions nest 4,096 deep and no more" {
    caliper_profile 4096 1 >run.cali
    capped 100 report run.cali -o job.xml
    [ "$(xpath job.xml '/job/regions/region/@name')" = r4096 ]
    caliper_profile 4098 1 >run.cali
    run -1 capped 100 report run.cali
    [[ $output == *"deeper than 4096"* ]]
}

@test "of more than 3,000 GPU kernels the longest are kept" {
    {
        echo 'ID,Kernel Name,Metric Name,Metric Unit,Metric Value'
        seq 3001 | sed 's/.*/&,k&,gpu__time_duration.sum,us,&/'
    } >run.csv
    capped 200 report run.csv -o job.xml
    [ "$(xpath job.xml 'count(/job/regions/region)')" = 3000 ]
    [ "$(xpath job.xml 'count(/job/regions/region[@name="k1"])')" = 0 ]
}

@test "a ClusterCockpit series of over 50,000 samples is thinned" {
    mkdir job
    jq -n '{jobId: 1, startTime: 1700000000, duration: 150000, resources: [{hostname: "n1"}]}' \
        >job/meta.json
    jq -nc '{mem_bw: {node: {unit: "GB/s", timestep: 1,
        series: [{hostname: "n1", data: [range(150000) | . / 1000]}]}}}' >job/data.json
    capped 100 report job -o job.xml
    within "$(metric job.xml memory_bandwidth)" 75e9 0.001
}

@test "a machine file has 16,384 cores and 1 MiB, and no more" {
    likwid_table 2 2 >run.csv
    sed 's/ cores="72" numa/ cores="16384" numa/' "$ROOT/machines/types/icelake-8360y.xml" >wide.xml
    capped 100 report --machine ./wide.xml run.csv -o job.html
    sed 's/"16384"/"16388"/' wide.xml >wider.xml
    run -1 capped 100 report --machine ./wider.xml run.csv
    [[ $output == *wider.xml*16384* ]]
    printf '%1048576s' '' >>wide.xml
    run -1 capped 100 report --machine ./wide.xml run.csv
    [[ $output == *wide.xml*1048576* || $output == *wide.xml*"1 MiB"* ]]
}

@test "a configuration file has 1 MiB and no more" {
    printf '[nperf]\n%1048568s' '' >nperf.conf
    likwid_table 2 2 >run.csv
    capped 100 report --config nperf.conf run.csv
    echo >>nperf.conf
    run -1 capped 100 report --config nperf.conf run.csv
    [[ $output == *"at most 1048576 bytes"* ]]
}
