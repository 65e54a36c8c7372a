#!/bin/bash
# Puts NVIDIA's nvml.h from conda-forge into BUILD/nvml, for the tests of the GPU source.
# Usage: scripts/nvml-header.sh [BUILD]
set -euo pipefail

folder=$(realpath -m "${1:-$(dirname "$0")/../build}")/nvml
[ ! -f "$folder/nvml.h" ] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "There is no micromamba to get nvml.h with, so the GPU source's tests will be skipped."
    exit 0
fi
package=$(mktemp -d)
trap 'rm -rf "$package"' EXIT
micromamba create -q -y --no-deps -p "$package/env" -c conda-forge cuda-nvml-dev
install -D -m 644 "$package"/env/targets/*/include/nvml.h "$folder/nvml.h"
