#!/usr/bin/env bats
# The node's own counters, on real traffic.

load ../helpers
load ../collector/helpers

setup() {
    isolate
    unshare --net --mount true 2>/dev/null || skip "this user cannot make namespaces"
    cat >send.py <<'END'
import socket
link = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
link.bind(("near", 0))
for _ in range(20000):
    link.send(b"\xff" * 6 + b"\x02" * 6 + b"\x88\xb5" + bytes(986))
END
    # Two hosts of the test's own, with a cable between them.
    cat >hosts.sh <<'END'
set -e
mount -t sysfs none /sys
unshare --net sleep 30 3>&- &
trap "kill $!" EXIT
until [ "$(readlink /proc/$!/ns/net)" != "$(readlink /proc/$$/ns/net)" ]; do sleep 0.01; done
ip link add near type veth peer name far netns $!
nsenter --net --target $! ip link set far up
ip link set near up
"$@"
END
}

# send PACKET...: a step that sends 20 MB.
send() {
    unshare --net --mount sh hosts.sh "$ROOT/tests/gpu/launch.py" \
        "$BUILD/libexec/nperf/nperf-collect" "$XDG_DATA_HOME/nperf" "python3 send.py" "$@"
}

@test "a job that has the node gets its Ethernet traffic" {
    send "fact job.exclusive 1"
    within "$(value total ethernet_out node)" 20e6 0.01
    between "$(value total ethernet_in node)" 0 1e4
}

@test "a job that shares the node does not" {
    send
    [ "$(value fact missing.ethernet_out)" = shared ]
    [ "$(value total ethernet_out node)" = nan ]
}
