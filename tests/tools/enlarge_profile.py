# SPDX-License-Identifier: GPL-3.0-or-later
"""enlarge_profile.py PROFILE FOLDER NODES SAMPLES: makes the files of step 1.0 on that many nodes
from one that Slurm's HDF5 profiler wrote, with that many samples for each task."""

import shutil
import sys
from pathlib import Path

import h5py
import numpy


def lengthen(path: Path, samples: int) -> None:
    with h5py.File(path, "r+") as profile:
        for node in profile.values():
            for table in node["Tasks"].values():
                rows = numpy.resize(table[:], samples)
                table.resize((samples,))
                table[:] = rows


def copy_for_nodes(path: Path, folder: Path, nodes: int) -> None:
    folder.mkdir()
    for node in range(nodes):
        name = f"node{node}"
        with h5py.File(shutil.copy(path, folder / f"1_0_{name}.h5"), "r+") as profile:
            profile.move(next(iter(profile)), name)


if __name__ == "__main__":
    lengthen(Path(sys.argv[1]), int(sys.argv[4]))
    copy_for_nodes(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
