#!/usr/bin/env bats
# Builds from a clone that is then removed, and follows docs/admin.md on a private Slurm. Whatever
# is installed goes into overlays that only the cluster's mount namespace has.

load ../helpers
load ../slurm/helpers

setup() {
    need_root
    unset MAKEFLAGS
    CHECKOUT=$BATS_TEST_TMPDIR/checkout
    git clone --quiet "file://$ROOT" "$CHECKOUT"
    CLUSTER_DIR=$(mktemp -d /tmp/nperf.XXXXXX)
    export CLUSTER_DIR
    WORK=$CLUSTER_DIR/work
    chmod 755 "$CLUSTER_DIR"
}

teardown() {
    stop_nperf_cluster
}

build() {
    make -s -C "$CHECKOUT" -j"$(nproc)" "$@"
}

start_cluster() {
    CLUSTER_PLUGSTACK='include /etc/slurm/plugstack.conf' "$CLUSTER" start
    # shellcheck disable=SC2016
    as_admin bash -ec 'for name in etc opt usr var; do
            mkdir -p "$1/overlay/$name"/{upper,work}
            mount -t overlay overlay "/$name" \
                -o "lowerdir=/$name,upperdir=$1/overlay/$name/upper,workdir=$1/overlay/$name/work"
        done
        cp "$1"/{passwd,group} /etc
        mkdir -p /etc/{slurm,cron.d} /var/scratch' - "$CLUSTER_DIR"
}

# follow HEADING [SED_SCRIPT]: the commands of that section. The store moves into an overlay.
follow() {
    local commands
    commands=$(sed -n "/^## $1\$/,/^## /s/^    //p" "$ROOT/docs/admin.md" |
        sed -e 's|/scratch|/var&|' -e "${2:-}")
    [ -n "$commands" ] && as_admin bash -exc "$commands"
}

# main_job_is_reported NPERF
main_job_is_reported() {
    local job
    job=$(run_job --nperf --wrap 'srun sleep 3; echo done')
    ended_as "$job" COMPLETED 0:0 'done'
    grep "^nperf: .*idle" -i "$WORK/$job.err"
    as_user "$1" report "$job" -o job.xml
    same "$(verdict "$WORK/job.xml")" idle
    as_user "$1" report "$job" -o job.html
    as_admin test -d "/var/scratch/nperf/$(as_user id -u)/$job"
}

@test "the Debian package, installed and run as the guide says" {
    build deb
    cp "$CHECKOUT"/build/packages/nperf_*.deb "$WORK.deb"
    rm -rf "$CHECKOUT"
    release=$(sed -nE 's/^[^0-9]*([0-9]+\.[0-9]+).*/\1/p' <(PATH=$PATH:/usr/sbin slurmd -V))
    dpkg-deb --field "$WORK.deb" Depends | grep -F "slurm-wlm-basic-plugins (>= $release)"
    start_cluster
    as_admin apt-get install --yes "$WORK.deb"
    as_admin man --where nperf nperf.conf nperf-plugin

    run ! as_user sbatch --nperf --wrap true
    run -1 as_admin nperf doctor
    [[ $output == *"not turned on"* ]]

    follow 'Make the store'
    follow 'Turn it on'
    follow 'Check it'
    follow 'Measure each node type'
    main_job_is_reported nperf
    as_user nperf doctor | grep -E '^ok +ceilings'

    follow 'Keep the store small'
    as_admin sh -c 'cut -d" " -f7- /etc/cron.d/nperf | sh'

    as_admin chmod a+w /etc/nperf/nperf.conf
    run -0 as_user srun --nperf true
    [[ $output == *"can be changed by others than root"* ]]

    follow 'Turn it off'
    run ! as_user sbatch --nperf --wrap true
    as_admin apt-get remove --yes nperf
    as_user srun true
    as_admin test ! -e /usr/bin/nperf -a -e /etc/nperf/nperf.conf
}

@test "make install, into a prefix of the site's" {
    build
    start_cluster
    (umask 077 && as_admin make -s -C "$CHECKOUT" install prefix=/opt/nperf)
    rm -rf "$CHECKOUT"
    follow 'Make the store' 's|/etc/nperf|/opt/nperf&|'
    as_admin sh -c 'cat /opt/nperf/share/nperf/plugstack.conf.sample >>/etc/slurm/plugstack.conf'
    as_user /opt/nperf/bin/nperf doctor
    main_job_is_reported /opt/nperf/bin/nperf
}

@test "the RPM holds what make install does, and needs this release of Slurm" {
    # Debian's rpm knows none of the installed packages.
    build rpm RPM_FLAGS="--nodeps --define 'hdf5_libs $(pkg-config --libs hdf5)'"
    package=$(echo "$CHECKOUT"/build/packages/*/nperf-[0-9]*.rpm)
    rpm --query --package --requires "$package" | grep -E '^slurm < [0-9]+\.[0-9]+\.999$'
    rpm --query --package --configfiles "$package" | grep -x /etc/nperf/nperf.conf
    rpm --query --package --list "$package" | grep -x /usr/lib/slurm/nperf.so
    [ -z "$(rpm --query --package --scripts "$package")" ]
}

@test "LIKWID and Zydis can each be left out, and make uninstall leaves no file" {
    isolate
    for choice in WITH_LIKWID=0:liblikwid WITH_ZYDIS=0:libZydis; do
        build "${choice%:*}" install DESTDIR="$PWD/stage"
        programs=("$PWD"/stage/usr/local/{bin,libexec/nperf}/*)
        run -0 ldd "${programs[@]}"
        [[ $output != *"${choice#*:}"* && $output == *@(liblikwid|libZydis)* ]]
        "${programs[0]}" run --machine icelake-8360y -- sleep 2.5
        "${programs[0]}" report last -o job.xml
        same "$(verdict job.xml)" idle
    done
    build uninstall DESTDIR="$PWD/stage"
    same "$(find stage -type f)" ''
}
