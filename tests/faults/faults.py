# SPDX-License-Identifier: GPL-3.0-or-later
"""The faults. Each takes a trial whose job has been submitted, and returns how the job ended.

All process ids and mounts are those of the private cluster's namespaces.
"""

import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from trial import CLUSTER, Outcome, Trial, await_value, run


def finish(trial: Trial) -> Outcome:
    trial.await_step()
    trial.pause(2)
    trial.release()
    return trial.await_end()


def await_moment(trial: Trial, step: str = "0") -> int:
    """Waits until after the collector's start, the step's or its release. Returns the collector."""
    collector = trial.await_collector(step)
    moment = trial.random.choice(["start", "run", "end"])
    if moment != "start":
        trial.await_step()
        trial.pause(6)
    if moment == "end":
        trial.release()
    if moment != "run":
        trial.pause(0.2)
    return collector


def signal_collector(number: signal.Signals, trial: Trial) -> Outcome:
    trial.signal(await_moment(trial, trial.random.choice(["batch", "0"])), number)
    return finish(trial)


def counter_processes() -> list[int]:
    found = subprocess.run(["pgrep", "-x", "nperf-counters"], capture_output=True, check=False)
    return [int(pid) for pid in found.stdout.split()]


def signal_counters(number: signal.Signals, trial: Trial) -> Outcome:
    """Hits the owner or its worker. Only root can stop them, so root lets them go on in the end."""
    await_moment(trial)
    victim = trial.random.choice(counter_processes() or [None])
    trial.signal(victim, number)
    try:
        return finish(trial)
    finally:
        if number == signal.SIGSTOP:
            trial.signal(victim, signal.SIGCONT)


def choose_stepd(trial: Trial) -> int:
    stepd = trial.random.choice([trial.await_step(), int((trial.folder / "batch").read_text())])
    trial.pause(6)
    return stepd


def stop_stepd(trial: Trial) -> Outcome:
    stepd = choose_stepd(trial)
    if trial.random.random() < 0.5:
        trial.release()
        trial.pause(0.1)
    trial.signal(stepd, signal.SIGSTOP)
    trial.release()
    time.sleep(trial.random.uniform(0, 5))
    trial.signal(stepd, signal.SIGCONT)
    return trial.await_end()


def kill_stepd(trial: Trial) -> Outcome:
    """Slurm never notices, so the job has to be cancelled, and what it had begun runs on."""
    trial.signal(choose_stepd(trial), signal.SIGKILL)
    run("scancel", trial.job)
    outcome = trial.await_end()
    trial.release()
    return cut_short(outcome)


def cut_short(outcome: Outcome) -> Outcome:
    """Whether the script sees its step die before it dies itself is a race inside Slurm."""
    output = tuple(line for line in outcome.output if not line.startswith("step ended with"))
    return Outcome(outcome.state, 0, output, outcome.errors)


def exceed_time(trial: Trial) -> Outcome:
    return cut_short(trial.await_end())


def cancel(trial: Trial) -> Outcome:
    choose_stepd(trial)
    run("scancel", trial.job)
    return cut_short(trial.await_end())


def suspend(trial: Trial) -> Outcome:
    choose_stepd(trial)
    run("scontrol", "suspend", trial.job)
    time.sleep(trial.random.uniform(0, 5))
    run("scontrol", "resume", trial.job)
    return finish(trial)


def requeue(trial: Trial) -> Outcome:
    choose_stepd(trial)
    trial.queue.await_state(trial.job, {"RUNNING"})
    run("scontrol", "requeue", trial.job)
    trial.queue.await_state(trial.job, {"PENDING"})
    time.sleep(2)  # Slurm refuses a launch in the second in which it has revoked the credential
    run("scontrol", "update", f"job={trial.job}", "StartTime=now")
    trial.await_step(restart=1)
    outcome = finish(trial)
    return Outcome(outcome.state, outcome.status, cut_short(outcome).output, outcome.errors)


def jump_clock(trial: Trial) -> Outcome:
    """Of all collectors at once, by up to a year. libfaketime reads the file at every call."""
    await_moment(trial)
    draft = trial.folder / "clock"
    draft.write_text(f"{trial.random.choice('+-')}{int(10 ** trial.random.uniform(0, 7.5))}\n")
    draft.replace(CLUSTER / "clock")
    return finish(trial)


def fill_store(trial: Trial) -> Outcome:
    run("mount", "-t", "tmpfs", "-o", "size=2M,mode=1777", "tmpfs", trial.store)
    await_moment(trial)
    with suppress(OSError), open(trial.store / "ballast", "wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(1 << 20))
    return finish(trial)


def protect_store(trial: Trial) -> Outcome:
    await_moment(trial, "batch")
    run("mount", "--bind", "-o", "ro", trial.store, trial.store)
    return finish(trial)


def remove_store(trial: Trial) -> Outcome:
    await_moment(trial, "batch")
    trial.store.rename(f"{trial.store}.moved")
    return finish(trial)


def hang_store(trial: Trial) -> Outcome:
    """Covers it with a FUSE file system whose server never answers."""
    await_moment(trial, "batch")
    with open("/dev/fuse", "r+b", buffering=0) as device:
        options = "fd=0,rootmode=40000,user_id=0,group_id=0,allow_other"
        subprocess.run(["mount", "-i", "-t", "fuse", "-o", options, "hung", trial.store],
                       stdin=device, check=True)  # fmt: skip
        try:
            outcome = finish(trial)
            await_value("the collectors' end", lambda: not collectors_alive(trial))
        finally:
            run("umount", "--lazy", "--no-canonicalize", trial.store)
    return outcome


def collectors_alive(trial: Trial) -> bool:
    return any(Path(f"/proc/{trial.await_collector(step)}/exe").exists() for step in ("batch", "0"))


@dataclass(frozen=True)
class Fault:
    name: str
    weight: float  # its share of the jobs, in percent
    inject: Callable[[Trial], Outcome]
    hits_job: bool = False  # so that only a twin can tell what should happen
    records: int = 2  # that must be there afterwards
    work: str = "sleep"
    options: tuple[str, ...] = ()


# The slow ones come first, so that they run beside the others.
FAULTS = [
    Fault("time-limit", 1, exceed_time, hits_job=True, options=("--time=1",)),
    Fault("200-steps", 0.4, finish, work="steps", records=202),
    Fault("3000-processes", 0.6, finish, work="processes"),
    Fault("kill-collector", 18, partial(signal_collector, signal.SIGKILL), records=1),
    Fault("stop-collector", 12, partial(signal_collector, signal.SIGSTOP), records=1),
    Fault("kill-counters", 7, partial(signal_counters, signal.SIGKILL)),
    Fault("stop-counters", 5, partial(signal_counters, signal.SIGSTOP)),
    Fault("kill-stepd", 5, kill_stepd, hits_job=True),
    Fault("stop-stepd", 6, stop_stepd),
    Fault("out-of-memory", 4, finish, hits_job=True, work="memory", options=("--mem=50",)),
    Fault("cancel", 3, cancel, hits_job=True),
    Fault("suspend", 5, suspend),
    Fault("requeue", 4, requeue, hits_job=True, records=4, options=("--requeue",)),
    Fault("clock-jump", 5, jump_clock),
    Fault("full-store", 6, fill_store, records=0),
    Fault("read-only-store", 6, protect_store, records=0),
    Fault("missing-store", 6, remove_store, records=0),
    Fault("hung-store", 6, hang_store, records=0),
]
