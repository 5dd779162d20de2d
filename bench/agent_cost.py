"""Measures an agent's memory and CPU time over two minutes: with 16 peers that probe it back, and scraped every 5 s."""

import argparse
import contextlib
import json
import subprocess
import tempfile
import time
from pathlib import Path

from resident_memory import free_address, read

PEERS = 16
SECONDS = 120


def cpu_seconds(process: int) -> float:
    """Of all its threads, those that have ended too."""
    return time.clock_gettime((~process << 3) | 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    program = parser.parse_args().program
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        addresses = {f"node{index}": stack.enter_context(free_address()) for index in range(PEERS + 1)}
        meters = [{"type": "command", "scope": "wall", "command": ["echo", "5"]},
                  {"type": "shelly", "url": f"http://{addresses['node1']}"}]
        (folder / "agent.json").write_text(json.dumps({"peers": addresses, "meters": meters}))
        agents = []
        for name, address in addresses.items():
            agents.append(stack.enter_context(subprocess.Popen(
                [program, "agent", "--listen", address, "--node", name, "--config", folder / "agent.json",
                 "--log-level", "off"])))
            stack.callback(agents[-1].kill)
        time.sleep(2)
        start = cpu_seconds(agents[0].pid)
        for _ in range(SECONDS // 5):
            page = read(addresses["node0"], "/metrics").decode()
            time.sleep(5)
        share = (cpu_seconds(agents[0].pid) - start) / SECONDS
        status = dict(line.split(":", 1) for line in Path(f"/proc/{agents[0].pid}/status").read_text().splitlines())
    print(f"agent: {page.count('probe_round_trip_seconds{')} peers answered; {share:.2%} of a core (target 1%); "
          f"{int(status['VmHWM'].split()[0]) * 1024 / 1e6:.1f} MB resident at most (target 15)")


if __name__ == "__main__":
    main()
