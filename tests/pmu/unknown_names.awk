# Reads what "likwid-perfctr -e" printed, and then what pmu-events did. Prints the lines of the
# latter that name an unknown event or counter, or an event on a counter that cannot take it.
FNR == NR {
    split($0, field, /, /)
    if (field[2] ~ /^0x/)
        limit[field[1]] = field[4] "|" limit[field[1]]
    else
        counter[field[1]] = 1
    next
}
# LIKWID makes the counters of AMD's memory controllers only when the real CPU reports them.
NF == 2 && !($2 in counter) && $2 !~ /^UMC[0-9]+C[0-3]$/ { print; next }
!($1 in limit) { print; next }
NF == 2 && $2 !~ "^(" limit[$1] "none)" { print }
