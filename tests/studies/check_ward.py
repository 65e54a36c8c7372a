#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a comparison in JSON, clusters its kernels' profiles with SciPy, and fails unless the
groups are the same. Prints their number."""

import json
import sys
from collections.abc import Sequence

from scipy.cluster.hierarchy import fcluster, linkage

SHARES = ["retiring", "frontend", "speculation", "core", "memory"]


def partition(labels: Sequence[int]) -> set[frozenset[int]]:
    return {frozenset(i for i, own in enumerate(labels) if own == label) for label in labels}


def main() -> int:
    comparison = json.load(sys.stdin)
    kernels = [result for result in comparison["results"]
               if result["variant"] == comparison["profiled"] and "group" in result]
    profiles = [[kernel[f"topdown_{share}"] for share in SHARES] for kernel in kernels]
    theirs = fcluster(linkage(profiles, "ward"), comparison["cluster_distance"], "distance")
    print(len(set(theirs)))
    return partition(theirs) != partition([kernel["group"] for kernel in kernels])


if __name__ == "__main__":
    sys.exit(main())
