#!/bin/bash
# slurm-release.sh FILE COMPILER...
# Keeps in FILE the release of the Slurm whose headers the compiler finds. The file is touched only
# if that has changed.
set -euo pipefail

file=$1
if ! number=$(echo SLURM_VERSION_NUMBER |
    "${@:2}" -E -P -include slurm/slurm_version.h - 2>/dev/null); then
    # "sudo make install" may not have the site's Slurm in its PATH.
    [ ! -e "$file" ] || exit 0
    echo "Slurm's headers are missing. Install them, or name their prefix in SLURM_PREFIX." >&2
    exit 1
fi
release=$(printf '%d.%02d' $((number >> 16)) $((number >> 8 & 255)))
grep -qsxF "$release" "$file" || echo "$release" >"$file"
