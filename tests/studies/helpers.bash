# Made-up profiles, and ways to read a study.
# shellcheck shell=bash

# study COMMAND ARGUMENT...: writes study.xml, and holds it against its schema.
study() {
    "$NPERF" "$@" -o study.xml && xmllint --noout --schema "$ROOT/etc/$1.xsd" study.xml
}

value() {
    xpath study.xml "$1"
}

# is XPATH TEXT
is() {
    [ "$(value "$1")" = "$2" ] || { echo "$1 is '$(value "$1")', not '$2'" >&2 && return 1; }
}

make_job() {
    "$BUILD/tests/make-job" --store "$XDG_DATA_HOME/nperf" "$@" >/dev/null
}

# cali FILE FACT=VALUE KERNEL:SECONDS:FLOPS:BYTES...
cali() {
    local file=$1 fact=$2 id=100 name seconds flops bytes
    mkdir -p "$(dirname "$file")"
    cat >"$file" <<END
__rec=node,id=20,attr=10,data=276,parent=3
__rec=node,id=21,attr=8,data=region,parent=20
__rec=node,id=22,attr=10,data=65,parent=5
__rec=node,id=30,attr=8,data=inclusive#sum#time.duration.ns,parent=22
__rec=node,id=31,attr=8,data=any#max#Reps,parent=22
__rec=node,id=32,attr=8,data=any#max#Flops/Rep,parent=22
__rec=node,id=33,attr=8,data=any#max#Bytes/Rep,parent=22
__rec=node,id=50,attr=8,data=${fact%%=*},parent=3
__rec=node,id=51,attr=50,data=${fact#*=}
END
    for kernel in "${@:3}"; do
        IFS=: read -r name seconds flops bytes <<<"$kernel"
        echo "__rec=node,id=$((++id)),attr=21,data=$name"
        echo "__rec=ctx,ref=$id,attr=30=31=32=33,data=${seconds}e9=1=${flops:-1e9}=${bytes:-8e9}"
    done >>"$file"
    echo "__rec=globals,ref=51" >>"$file"
}

# ncu FILE KERNEL:MILLISECONDS:MEGABYTES:OCCUPANCY:THREADS_OF_A_WARP...: 2 Gflop each, on an A100.
ncu() {
    local id=0 name time bytes occupancy threads
    echo 'ID,Kernel Name,CC,Metric Name,Metric Unit,Metric Value' >"$1"
    for kernel in "${@:2}"; do
        IFS=: read -r name time bytes occupancy threads <<<"$kernel"
        printf "$((id++)),$name,8.0,%s\n" "gpu__time_duration.sum,msecond,$time" \
            "dram__bytes.sum,Mbyte,$bytes" "Achieved Occupancy,%,$occupancy" \
            "Avg. Active Threads Per Warp,,$threads" \
            smsp__sass_thread_inst_executed_op_dfma_pred_on.sum,inst,1000000000
    done >>"$1"
}
