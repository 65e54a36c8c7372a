# SPDX-License-Identifier: GPL-3.0-or-later
"""main.py SEED JOBS [FAULT...]: the fault run itself, as root inside the cluster of run.sh."""

import math
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from faults import FAULTS, Fault
from trial import CLUSTER, USER, Outcome, Queue, Trial, run

SLOW_FAULTS = FAULTS[:3]
LINGER_SECONDS = 20  # the counters' owner outlives the last step


def plan(seed: str, jobs: int, names: list[str]) -> list[Fault]:
    """Every fault has its share of the jobs, rounded up."""
    faults = [fault for fault in FAULTS if fault.name in names or not names]
    total = sum(fault.weight for fault in faults)
    planned = [fault for fault in faults for _ in range(math.ceil(jobs * fault.weight / total))]
    random.Random(seed).shuffle(planned)
    return sorted(planned, key=lambda fault: fault not in SLOW_FAULTS)


def print_effects(trials: list[tuple[Fault, Trial]]) -> None:
    """Shows that the faults bite: few signals come too late, and some jobs lose their record."""
    print(f"{'Fault':16} {'Jobs':>5} {'Missed':>7} {'Told of a loss':>15}")
    for fault in FAULTS:
        own = [trial for other, trial in trials if other is fault]
        missed, told = sum(trial.missed for trial in own), sum(trial.was_told() for trial in own)
        if own:
            print(f"{fault.name:16} {len(own):5} {missed:7} {told:15}", flush=True)


class Run:
    def __init__(self, seed: str) -> None:
        self.seed = seed
        self.queue = Queue()
        self.nodes = run("sinfo", "--noheader", "--Node", "--format=%N").split()
        self.free_nodes: SimpleQueue[str] = SimpleQueue()
        for node in self.nodes:
            self.free_nodes.put(node)

    def attempt(self, number: int, fault: Fault, with_nperf: bool) -> tuple[Trial, Outcome]:
        node = self.free_nodes.get()
        name = f"{number}{'' if with_nperf else '-twin'}"
        trial = Trial(name, f"{self.seed}/{number}", node, self.queue)
        try:
            trial.submit(fault.work, *fault.options, *(["--nperf"] if with_nperf else []))
            return trial, fault.inject(trial)
        except (TimeoutError, subprocess.CalledProcessError) as failure:
            run("scancel", "--quiet", trial.job)
            return trial, Outcome(f"{name}: {failure} {getattr(failure, 'stderr', '')}", 0, (), ())
        finally:
            os.close(trial.gate)
            self.free_nodes.put(node)

    def harm(self, faults: list[Fault]) -> list[str]:
        with ThreadPoolExecutor(len(self.nodes)) as pool:
            pairs = [
                (fault, pool.submit(self.attempt, number, fault, True),
                 pool.submit(self.attempt, number, fault, False) if fault.hits_job else None)
                for number, fault in enumerate(faults)
            ]  # fmt: skip
        print_effects([(fault, own.result()[0]) for fault, own, _ in pairs])
        harmed = []
        for fault, own, twin in pairs:
            trial, outcome = own.result()
            expected = twin.result()[1] if twin else trial.undisturbed(fault.work)
            if outcome != expected:
                harmed.append(f"job {trial.job}, {fault.name}: {outcome} instead of {expected}")
        return harmed


def drained_nodes() -> list[str]:
    return run("sinfo", "--noheader", "--list-reasons", "--Node", "--format=%N: %E").splitlines()


def processes_left() -> list[str]:
    """Anything but the daemons and this program, whether it is nperf's, Slurm's or a job's."""
    lasting = {"munged", "slurmctld", "slurmscriptd", "slurmd", "squeue", "ps"}
    deadline = time.monotonic() + LINGER_SECONDS
    while True:
        listing = run("ps", "-e", "--no-headers", "-o", "pid,ppid,state,comm,args").splitlines()
        left = [
            line
            for line, (pid, parent, state, name, *_) in zip(listing, map(str.split, listing))
            if name not in lasting and state != "Z" and int(pid) != 1 and int(parent) != 0
            and not line.endswith("sleep infinity")
        ]  # fmt: skip
        if not left or time.monotonic() > deadline:
            return left
        time.sleep(0.5)


def complaint(*command: object) -> list[str]:
    try:
        run(*command, user=USER)
    except subprocess.CalledProcessError as failure:
        return [f"{command[-1]}: {failure.stderr.strip()}"]
    return []


def unreadable_records(number: int, fault: Fault) -> list[str]:
    """Each must open in h5dump and in nperf. One that the fault cannot excuse counts if absent."""
    stores = (CLUSTER / "stores" / f"{number}{ending}" for ending in ("", ".moved"))
    records = [record for store in stores for record in store.rglob("*.h5")]
    found = [f"trial {number}, {fault.name}: a record is absent"] * (fault.records - len(records))
    for record in records:
        found += complaint("h5dump", record) or complaint(CLUSTER / "record-value", record, "rows")
    return found


def main(seed: str, jobs: str, *names: str) -> int:
    faults = plan(seed, int(jobs), list(names))
    print(f"Seed {seed}: {len(faults)} jobs with nperf, and "
          f"{sum(fault.hits_job for fault in faults)} twins without", flush=True)  # fmt: skip
    findings = {
        "Jobs harmed": Run(seed).harm(faults),
        "Nodes drained": drained_nodes(),
        "Processes left behind": processes_left(),
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        unreadable = pool.map(unreadable_records, range(len(faults)), faults)
    findings["Records that do not open"] = [line for lines in unreadable for line in lines]
    print(f"{len(list(Path(CLUSTER, 'stores').rglob('*.h5')))} records were written")
    for title, lines in findings.items():
        print(f"{title}: {len(lines)}", *dict.fromkeys(lines), sep="\n    ")
    return int(any(findings.values()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
