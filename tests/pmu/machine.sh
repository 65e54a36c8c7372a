#!/bin/bash
# machine.sh FOLDER ARCHITECTURE SOCKETS CORES_PER_SOCKET: makes a simulated machine for preload.c.
# Standard input has the rules of its script, as model.h describes them.
set -euo pipefail

folder=$1 architecture=$2 sockets=$3 cores=$4
cpus=$((sockets * cores))
root=$folder/root

# Only Ice Lake and Zen 2 and 3 have registers here. The others are enough for LIKWID to list
# their events.
family=6 model=0 vendor=0 part=0
case $architecture in
haswell) model=63 ;;
broadwell) model=79 ;;
skylake) model=85 ;;
icelake) model=106 ;;
sapphirerapids) model=143 ;;
unknown) model=250 ;;
zen) family=23 model=1 ;;
zen2) family=23 model=49 ;;
zen3) family=25 model=1 ;;
zen4) family=25 model=17 ;;
zen5) family=26 model=2 ;;
a64fx) family=8 vendor=70 part=1 ;;
grace) family=8 vendor=65 part=3407 ;;
thunderx2) family=8 vendor=67 part=175 ;;
*) echo "cannot simulate $architecture" >&2 && exit 1 ;;
esac
is_intel=$((family == 6))
makers=(amd intel)

# settings PREFIX KEY=VALUE...
settings() {
    local prefix=$1 setting
    for setting in "${@:2}"; do
        echo "$prefix ${setting/=/ = }"
    done
}

describe_cache() {
    settings "cpuid_topology cacheLevels $1" type="$2" associativity=8 sets=64 lineSize=64 \
        size="$3" threads="$4" inclusive=0
}

describe_numa_domain() {
    local prefix="numa_info nodes $(($1 + 1))" i
    settings "$prefix" id="$1" totalMemory=1000000 freeMemory=1000000 numberOfProcessors="$cores" \
        numberOfDistances="$sockets"
    for ((i = 0; i < cores; i++)); do
        echo "$prefix processors $((i + 1)) = $(($1 * cores + i))"
    done
    for ((i = 0; i < sockets; i++)); do
        echo "$prefix distances $i = $((i == $1 ? 10 : 20))"
    done
}

# LIKWID reads this file in place of asking the CPU.
describe_topology() {
    local i
    settings cpuid_info family=$family model=$model stepping=6 isIntel=$is_intel \
        osname="Simulated $architecture" features="FP SSE2 AVX AVX2 FMA" featureFlags=0 \
        vendor=$vendor part=$part turbo=0 perf_version=$((5 * is_intel)) \
        perf_num_ctr=$((${PMU_COUNTERS:-8} * is_intel)) perf_width_ctr=48 \
        perf_num_fixed_ctr=$((4 * is_intel)) supportUncore=$is_intel supportClientmem=0
    settings cpuid_topology numHWThreads=$cpus numSockets="$sockets" numDies="$sockets" \
        numCoresPerSocket="$cores" numThreadsPerCore=1 numCacheLevels=3
    for ((i = 0; i < cpus; i++)); do
        settings "cpuid_topology threadPool $i" threadId=0 coreId=$i packageId=$((i / cores)) \
            dieId=0 apicId=$i
    done
    describe_cache 1 DATACACHE 49152 1
    describe_cache 2 UNIFIEDCACHE 1310720 1
    describe_cache 3 UNIFIEDCACHE 50331648 "$cores"
    echo "numa_info numberOfNodes = $sockets"
    for ((i = 0; i < sockets; i++)); do
        describe_numa_domain $i
    done
}

# The PCI device that says where in memory a socket's four controllers are.
add_memory_controllers() {
    local bus=$1 base=$2
    local device=$root/sys/bus/pci/devices/0000:$bus:00.1
    mkdir -p "$device"
    echo 0x3451 >"$device/device"
    head -c $((0xd0)) /dev/zero >"$device/config"
    printf '%b\0\0\0' "\\x0$base" '\0' '\0' '\x40' '\x80' '\xc0' >>"$device/config"
    printf '%s01\t8086344a\t0\n' "$bus" >>"$root/proc/bus/pci/devices"
}

mkdir -p "$root"/{etc,var/run,proc/bus/pci,proc/sys/kernel,sys/devices/system/cpu}
describe_topology >"$root/etc/likwid_topo.cfg"
echo "0-$((cpus - 1))" | tee "$root"/sys/devices/system/cpu/{online,present} >/dev/null
echo 1 >"$root/proc/sys/kernel/nmi_watchdog"
: >"$root/proc/bus/pci/devices"
mapfile -t cpu_folders < <(seq -f "$root/dev/cpu/%g" 0 $((cpus - 1)))
mkdir -p "${cpu_folders[@]}"
printf '%s/msr\0' "${cpu_folders[@]}" | xargs -0 -n 1 ln -s /dev/zero
if [ "$architecture" = icelake ]; then
    add_memory_controllers 7e 1
    add_memory_controllers fe 2
fi
{ echo "machine ${makers[is_intel]} $cpus $sockets" && cat; } >"$folder/script"
