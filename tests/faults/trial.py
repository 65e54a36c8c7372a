# SPDX-License-Identifier: GPL-3.0-or-later
"""One job on the private cluster, and what became of it.

A job is harmed if its state, exit code, output or standard error differ from what they should be,
apart from lines that begin with "nperf: ", or if it does not end. Where the fault is meant to spare
the job, they should be what the script says. Where the fault hits the job itself, they should be
those of a twin that runs without nperf and suffers the same fault.
"""

import os
import random
import re
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from signal import Signals
from typing import TypeVar

T = TypeVar("T")

CLUSTER = Path(os.environ["CLUSTER_DIR"])
USER = "user1"
PATIENCE = 240  # seconds; Slurm takes up to 90 to enforce its shortest time limit
END_STATES = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL"}
# Slurm's own lines hold ids and times, and which of them it prints is a race.
NOT_THE_JOBS = re.compile(r"(nperf|srun|slurmstepd[-\w]*): |\[\d{4}-.*\] error: |Terminated|Killed")
LOSS = re.compile("^nperf: (no record|the record is incomplete)", re.MULTILINE)


def run(*command: object, user: str | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, check=True, capture_output=True, text=True, user=user, group=user)
    return done.stdout.strip()


def await_value(
    what: str,
    probe: Callable[[], T | None],
    pause: float = 0.05,
    progress: Callable[[], object] = lambda: None,
) -> T:
    """Its patience begins anew whenever progress() changes."""
    reached, deadline = None, time.monotonic() + PATIENCE
    while not (value := probe()):
        if reached != (reached := progress()):
            deadline = time.monotonic() + PATIENCE
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(pause)
    return value


def linked_pid(link: Path) -> int | None:
    return int(os.readlink(link)) if link.is_symlink() else None


class Queue:
    """The state and exit status of all jobs, from one squeue for all who wait."""

    def __init__(self) -> None:
        self.jobs: dict[str, tuple[str, int]] = {}
        threading.Thread(target=self.follow, daemon=True).start()

    def follow(self) -> None:
        while True:
            listing = run("squeue", "--noheader", "--states=all", "--Format=jobid,state,exit_code")
            for job, state, status in map(str.split, listing.splitlines()):
                self.jobs[job] = (state, int(status))
            time.sleep(0.25)

    def await_state(self, job: str, states: set[str]) -> tuple[str, int]:
        await_value(f"one of {states}", lambda: self.jobs.get(job, ("", 0))[0] in states)
        return self.jobs[job]


@dataclass(frozen=True)
class Outcome:
    state: str
    status: int
    output: tuple[str, ...]
    errors: tuple[str, ...]


class Trial:
    """A job on a node of its own. Twins have the same seed, and so draw the same numbers."""

    def __init__(self, name: str, seed: str, node: str, queue: Queue) -> None:
        self.random = random.Random(seed)
        self.node = node
        self.queue = queue
        self.exit_code = self.random.choice([0, 0, 1, 7])
        self.job = ""
        self.missed = False  # the process that a signal was meant for had gone
        self.folder = CLUSTER / "work" / name
        self.store = CLUSTER / "stores" / name
        run("install", "-d", "-o", USER, self.folder, self.store)
        os.mkfifo(self.folder / "release")
        self.gate = os.open(self.folder / "release", os.O_RDWR)

    def submit(self, work: str, *options: str) -> None:
        self.job = run(
            "sbatch", "--parsable", f"--nodelist={self.node}", f"--chdir={self.folder}",
            "--output=out", "--error=err", "--open-mode=append",
            f"--export=ALL,XDG_DATA_HOME={self.store}", *options,
            CLUSTER / "job.sh", self.folder, work, self.exit_code, user=USER,
        )  # fmt: skip

    def await_step(self, restart: int = 0) -> int:
        """Returns the id of the step's slurmstepd, once the step waits for its release."""
        link = self.folder / f"step.{restart}"
        return await_value("the step", lambda: linked_pid(link), progress=lambda: self.text("out"))

    def await_collector(self, step: str) -> int:
        link = CLUSTER / "collectors" / f"{self.job}.{step}"
        return await_value("the collector", lambda: linked_pid(link), pause=0.005)

    def pause(self, longest: float) -> None:
        """Mostly briefly, since most can go wrong just after a start and just before an end."""
        time.sleep(longest * self.random.random() ** 4)

    def release(self) -> None:
        os.write(self.gate, b"\n")

    def await_end(self) -> Outcome:
        state, status = self.queue.await_state(self.job, END_STATES)
        return Outcome(state, status, self.own_lines("out"), self.own_lines("err"))

    def text(self, name: str) -> str:
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def signal(self, pid: int | None, number: Signals) -> None:
        if pid and Path(f"/proc/{pid}/exe").exists():
            with suppress(ProcessLookupError):
                os.kill(pid, number)
                return
        self.missed = True

    def was_told(self) -> bool:
        return bool(LOSS.search(self.text("err")))

    def own_lines(self, name: str) -> tuple[str, ...]:
        lines = self.text(name).splitlines()
        return tuple(line for line in lines if not NOT_THE_JOBS.match(line))

    def undisturbed(self, work: str) -> Outcome:
        steps = [f"step {number}" for number in range(1, 201) if work == "steps"]
        output = ("script begins", *steps, "step begins", "step ends", "step ended with 0")
        state = "FAILED" if self.exit_code else "COMPLETED"
        return Outcome(state, self.exit_code << 8, output, ("step's own error",))
