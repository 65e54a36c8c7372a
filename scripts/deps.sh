#!/bin/bash
# Installs the Debian packages that nperf needs and this machine lacks.
# It starts no service, and installs no Slurm beside one that a site has built itself.
set -euo pipefail

build=(gcc make libc6-dev pkgconf libglib2.0-dev libhdf5-dev libhwloc-dev libxml2-dev
    libjansson-dev libsqlite3-dev zlib1g-dev libzydis-dev libelf-dev)
tests=(bats jq sqlite3 mariadb-server-core mariadb-client-core
    bc time hdf5-tools libxml2-utils hwloc-nox iproute2 procps util-linux
    openmpi-bin libopenmpi-dev libpmix-dev libopenblas-dev gfortran clang
    python3 python3-h5py python3-numpy python3-scipy chromium lammps gromacs gromacs-data hpcc)
lint=(clang-format clang-tidy shellcheck)
slurm=(slurmd slurmctld slurmdbd slurm-client slurm-wlm-basic-plugins slurm-wlm-hdf5-plugin
    libslurm-dev munge)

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

# Debian's packages start their daemons unless policy-rc.d forbids it.
install_without_services() {
    local policy=/usr/sbin/policy-rc.d
    if [ ! -e $policy ]; then
        printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin $policy
        trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
    fi
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# They also enable them for the next boot.
disable_new_services() {
    local package
    for package in "$@"; do
        case $package in
        slurmd | slurmctld | slurmdbd | munge )
            as_root find /etc/systemd/system -type l -name "$package.service" -delete
            as_root update-rc.d "$package" disable >/dev/null 2>&1 || true
            ;;
        esac
    done
}

if ! command -v apt-get >/dev/null; then
    echo "make deps knows Debian's packages only. Install the equivalents of:" >&2
    echo "${build[*]} likwid ${slurm[*]} ${tests[*]} ${lint[*]}" >&2
    exit 1
fi

wanted=("${build[@]}" "${tests[@]}" "${lint[@]}")
is_sites_own likwid-perfctr likwid || wanted+=(likwid)
if [ -z "${SLURM_PREFIX:-}" ] && ! is_sites_own sbatch slurm-client &&
    ! is_sites_own slurmd slurmd; then
    wanted+=("${slurm[@]}")
fi

missing=()
for package in "${wanted[@]}"; do
    is_installed "$package" || missing+=("$package")
done
if [ ${#missing[@]} -gt 0 ]; then
    echo "Installing ${missing[*]}"
    install_without_services "${missing[@]}"
    disable_new_services "${missing[@]}"
fi
