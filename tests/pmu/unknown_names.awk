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
NF == 2 && !($2 in counter) { print; next }
!($1 in limit) { print; next }
NF == 2 && $2 !~ "^(" limit[$1] "none)" { print }
