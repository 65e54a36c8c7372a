# Inputs for real programs from Debian.
# shellcheck shell=bash

# lammps_input PART SECONDS: prints a script. Atoms fill that part of a box, which two ranks split
# in half.
lammps_input() {
    cat <<END
processors * 1 1
lattice fcc 0.8442
region box block 0 32 0 12 0 12
region filled block 0 \$(32 * $1) 0 12 0 12
create_box 1 box
create_atoms 1 region filled
mass 1 1
velocity all create 0.5 1
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
fix 1 all nve
timer timeout $2 every 20
run 1000000
END
}

# gromacs_input PART FILE: likewise with water. It runs until mdrun's -maxh.
gromacs_input() (
    local result folder
    result=$(realpath "$2") && folder=$(mktemp -d) && cd "$folder" || exit
    trap 'rm -rf "$folder"' EXIT
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spce.itp"' \
        '[ system ]' water '[ molecules ]' >topol.top
    printf '%s\n' 'nsteps = 10000000' 'dt = 0.001' 'coulombtype = reaction-field' >grompp.mdp
    {
        # Whole copies of the solvent's box, whose edge is 1.86206 nm, leave no atoms too close.
        gmx solvate -cs spc216 -box 5.58618 3.72412 3.72412 -o water.gro -p topol.top &&
            gmx editconf -f water.gro -box "$(awk "BEGIN { print 5.58618 / $1 }")" 3.72412 3.72412 \
                -noc -o conf.gro &&
            gmx grompp -maxwarn 2 -o "$result"
    } &>messages || { cat messages >&2 && exit 1; }
)

# hpcc_input ORDER RANKS: prints hpccinf.txt. Its lines are told apart by their place alone.
hpcc_input() {
    printf '%s\n' - - HPL.out 8 1 "$1" 1 192 0 1 1 "$2" 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 - 0 - 0 -
}
