#!/bin/bash
# deps.sh [GOAL...]
# Installs the Debian packages that make's goals need and this machine lacks; with no goal, those of
# the tests, the benchmarks and the linters. It starts and enables no service, and installs no Slurm
# or LIKWID beside one that a site has built itself.
set -euo pipefail

build=(gcc make libc6-dev pkgconf libglib2.0-dev libhdf5-dev libhwloc-dev libxml2-dev
    libjansson-dev libsqlite3-dev zlib1g-dev libelf-dev)
packaging=(build-essential debhelper rpm)
cross=(dpkg-dev gcc-aarch64-linux-gnu qemu-user)
demo=(jq bc time hdf5-tools libxml2-utils hwloc-nox iproute2 procps util-linux openmpi-bin
    libopenmpi-dev libpmix-dev libopenblas-dev python3 python3-numpy)
tests=(bats perl git sqlite3 mandoc bash-completion mariadb-server-core mariadb-client-core gfortran
    clang python3-h5py python3-scipy chromium lammps gromacs gromacs-data hpcc libfaketime)
vm=(qemu-system-x86 busybox-static cpio kmod)
lint=(clang-format clang-tidy shellcheck)

POLICY=/usr/sbin/policy-rc.d

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# True if the program is there but did not come from the given Debian package.
is_sites_own() {
    PATH=$PATH:/usr/sbin:/usr/local/sbin command -v "$1" >/dev/null && ! is_installed "$2"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Debian has LIKWID for x86-64 only, and nperf decodes no other code.
add_optional_packages() {
    if [ "$(uname -m)" = x86_64 ]; then
        [ "${WITH_ZYDIS:-}" = 0 ] || build+=(libzydis-dev)
        [ "${WITH_LIKWID:-}" = 0 ] || [ -n "${LIKWID_PREFIX:-}" ] ||
            is_sites_own likwid-perfctr likwid || build+=(likwid)
    fi
    if [ -z "${SLURM_PREFIX:-}" ] && ! is_sites_own sbatch slurm-client &&
        ! is_sites_own slurmd slurmd; then
        build+=(libslurm-dev)
        demo+=(slurmd slurmctld slurm-client slurm-wlm-basic-plugins munge)
        tests+=(slurmdbd slurm-wlm-mysql-plugin slurm-wlm-hdf5-plugin)
    fi
}

packages_of() {
    echo "${build[@]}"
    case $1 in
    all | install | uninstall | clean) ;;
    deb | rpm) echo "${packaging[@]}" ;;
    demo) echo "${demo[@]}" ;;
    fuzz) echo clang libclang-rt-dev ;;
    test-faults) echo "${demo[@]}" libfaketime ;;
    test-vm) echo "${demo[@]}" bats perl "${vm[@]}" ;;
    test-aarch64) echo perl "${cross[@]}" ;;
    test-packages) echo "${demo[@]}" bats perl git "${packaging[@]}" ;;
    *) echo "${demo[@]}" "${tests[@]}" "${vm[@]}" "${lint[@]}" ;;
    esac
}

# The links that make a service start at boot.
boot_links() {
    find /etc/systemd/system/*.wants /etc/rc?.d/S* -type l 2>/dev/null | sort || true
}

# Debian's packages start their daemons unless policy-rc.d forbids it.
forbid_services() {
    [ ! -e $POLICY ] || as_root mv $POLICY $POLICY.before-nperf
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin $POLICY
}

# restore_services EARLIER_BOOT_LINKS: the packages have also enabled theirs for the next boot.
restore_services() {
    local link
    as_root rm -f $POLICY
    [ ! -e $POLICY.before-nperf ] || as_root mv $POLICY.before-nperf $POLICY
    for link in $(comm -13 <(echo "$1") <(boot_links)); do
        case $link in
        /etc/systemd/*) as_root rm -f "$link" ;;
        *) [ ! -L "$link" ] || as_root update-rc.d "${link##*/S??}" disable >/dev/null 2>&1 || true ;;
        esac
    done
}

install_packages() {
    echo "Installing $*"
    earlier_links=$(boot_links)
    forbid_services
    trap 'restore_services "$earlier_links"' EXIT
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

add_optional_packages
mapfile -t wanted < <(for goal in "${@:-test}"; do packages_of "$goal"; done | xargs -n 1 | sort -u)
if ! command -v apt-get >/dev/null; then
    echo "make deps knows Debian's packages only. Install the equivalents of: ${wanted[*]}" >&2
    exit 1
fi

missing=()
for package in "${wanted[@]}"; do
    is_installed "$package" || missing+=("$package")
done
[ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"

# Whoever lints or tests everything needs NVIDIA's header too.
[[ " ${wanted[*]} " != *" clang-tidy "* ]] || "$(dirname "$0")/nvml-header.sh" "${BUILD:-}"
