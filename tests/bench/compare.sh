#!/bin/bash
# The time that "nperf compare" takes over 1,000 Caliper profiles, and over 10,000.
#
# The profiles are RAJAPerf's on Quartz, with 67 kernels each, from the public data. Each copy gets
# a launch date of its own, so that it counts as a repeat of one of four variants. The time is that
# of the whole command with its HTML page, and the best of three with warm caches. No peer is run:
# Caliper's reader and Thicket are not in Debian.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
PROFILES=${NPERF_PUBLIC_DATA:-$ROOT/../shared/data}/caliper

if [ ! -d "$PROFILES" ]; then
    echo "compare: skipped, since the public profiles are not in $PROFILES"
    exit
fi
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

# time_compare FILES ROUNDS: prints the best seconds, its CPU seconds and its peak memory in kB.
time_compare() {
    mkdir "$WORK/$1"
    for file in "$PROFILES"/quartz-*-0[12].cali; do
        # The launch date is the only number of ten digits that begins with 17 and fills a field.
        perl -0777 -ne 'my ($stem, $repeat) = $ARGV =~ m{([^/]+)-0(\d)\.cali$};
            for my $copy (1 .. '$(($1 / 8))') {
                my $number = 2 * $copy + $repeat;
                open my $out, ">", "'"$WORK/$1"'/$stem-$number.cali" or die;
                print $out s/(?<=,data=)17\d{8}(?=,|$)/1700000000 + $number/gemr;
            }' "$file"
    done
    for _ in $(seq "$2"); do
        /usr/bin/time --append -o "$WORK/$1.times" -f '%e %U %M' \
            "$BUILD/bin/nperf" compare "$WORK/$1" -o "$WORK/page.html"
    done
    grep -q "Comparison of 4 variants" "$WORK/page.html" && ! grep -q Copies "$WORK/page.html" &&
        sort -n "$WORK/$1.times" | sed -n 1p
}

usual=$(time_compare 1000 3)
tenfold=$(time_compare 10000 1)
echo "$usual $tenfold" | awk '{
    printf "compare of 1,000 profiles:   %.2f s (target: under 2), %.2f s of CPU, %.0f MB\n",
        $1, $2, $3 * 1.024 / 1000
    printf "compare of 10,000 profiles:  %.2f s, %.1f times as long (target: at most 12), %.0f MB\n",
        $4, $4 / $1, $6 * 1.024 / 1000
}'
