"""Hosts in network namespaces, and faults between them. Use them only under scripts/isolated/run."""

import json
import socket
from pathlib import Path

from support.lab import run
from support.waiting import wait_until


def prepare_bridge(name, address):
    """In the namespace that the tests have to themselves."""
    if name in {each for _, each in socket.if_nameindex()}:
        return
    assert not json.loads(run("ip", "-json", "route").stdout), "run these tests through make, which isolates them"
    run("mount", "-t", "tmpfs", "run", "/run")
    run("ip", "link", "add", name, "type", "bridge")
    run("ip", "address", "add", f"{address}/24", "dev", name)
    run("ip", "link", "set", name, "up")


def add_host(lab, name, address, bridge):
    run("ip", "netns", "add", name)
    lab.callback(run, "ip", "netns", "delete", name)
    run("ip", "link", "add", name, "up", "master", bridge, "type", "veth", "peer", "eth0", "netns", name)
    run("ip", "-netns", name, "address", "add", f"{address}/24", "dev", "eth0")
    run("ip", "-netns", name, "link", "set", "eth0", "up")


def delay(lab, host, bridge, milliseconds):
    """Puts vde's wirefilter, which needs no netem in the kernel, into a host's link. It delays each direction."""
    inner, outer, own = (f"{host}-{part}" for part in ("in", "out", "br"))
    run("ip", "link", "add", own, "up", "type", "bridge")
    for tap, master in ((inner, own), (outer, bridge)):
        run("ip", "tuntap", "add", tap, "mode", "tap")
        run("ip", "link", "set", tap, "master", master, "up")
    run("ip", "link", "set", host, "master", own)
    # Both end when their input does. The folder is short enough for a socket's path.
    folder = f"/run/{host}-hub"
    lab.start("vde_switch", "--hub", "--tap", inner, "--sock", folder, stdin_open=True)
    wait_until("the hub", Path(folder, "ctl").exists)
    lab.start("wirefilter", "-v", f"{folder}:tap://{outer}", "-d", milliseconds, stdin_open=True)


def filter_input(host, rule):
    """Replaces what the host does with packets that come in."""
    chain = f"chain input {{ type filter hook input priority 0; {rule}; }}"
    run("ip", "netns", "exec", host, "nft", "-f", "-", stdin=f"flush ruleset\ntable inet test {{ {chain}; }}\n")
