#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Drives nperf-collect as the plugin does, for a step whose only task is a shell command.

launch.py COLLECTOR STORE COMMAND PACKET...
"""
import os
import socket
import subprocess
import sys

collector, store, command, *packets = sys.argv[1:]
theirs, ours = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
os.dup2(theirs.fileno(), 3)
process = subprocess.Popen([collector, "--store", store], pass_fds=[3])
theirs.close()
task = subprocess.Popen(["sh", "-c", "read -r _; " + command], stdin=subprocess.PIPE)
ours.settimeout(20)
for packet in ["options counters=off,code=off", "fact job.id 1", "fact job.origin slurm",
               "fact step.id 0", *packets, f"task 0 {task.pid}", "start"]:
    ours.send(packet.encode())
assert ours.recv(4096) == b"ready"
task.communicate(b"\n")
ours.send(b"stop")
assert ours.recv(4096).startswith(b"done")
assert process.wait(20) == 0
sys.exit(task.returncode)
