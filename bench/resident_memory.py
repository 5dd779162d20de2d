"""Measures the resident memory of a controller that runs the paper's fleet, against the emulator.

Usage: resident_memory.py build/wattshed
"""

import argparse
import contextlib
import http.client
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

MANIFESTS = Path(__file__).resolve().parents[1] / "examples" / "paper-2a.yaml"
NODES = ["nc1", "nano1", "nano2", "agx1", "agx2", "rpi1", "rpi2", "rpi3", "rpi4"]
READS = ["/v1/jobs/yahoo-ads/placement", "/v1/jobs", "/v1/nodes", "/v1/decisions", "/metrics"]
SECONDS = 15
PATIENCE_SECONDS = 60
TARGET_MB = 30


@contextlib.contextmanager
def free_address() -> Iterator[str]:
    # Bound but not listening: nobody else is given the port, and a server with SO_REUSEADDR can take it.
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"


def read(address: str, path: str) -> bytes:
    with contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        if response.status != 200:
            raise ConnectionError(f"GET {path} gave {response.status}")
        return response.read()


@contextlib.contextmanager
def serving(command: list[str], address: str, ready_path: str) -> Iterator[int]:
    """Gives the process id, once `ready_path` answers."""
    with subprocess.Popen([*command, "-f", str(MANIFESTS), "--listen", address], stdout=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while True:
                with contextlib.suppress(OSError):
                    read(address, ready_path)
                    break
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{' '.join(command)} did not start")
                time.sleep(0.1)
            yield process.pid
        finally:
            process.kill()


def configuration(emulator: str) -> str:
    targets = [{"url": f"http://{emulator}/jobs/metrics"}]
    for node in NODES:
        targets.append({"url": f"http://{emulator}/nodes/{node}/metrics", "node": node})
        targets.append({"url": f"http://{emulator}/probe?source={node}&target=generator", "from": node,
                        "to": "generator"})
    # Frequent reviews, so that the peak has searches in it.
    return json.dumps({"scrape": {"targets": targets}, "controller": {"period": "3s"}, "control": {"settleTime": "2s"}})


def megabytes(pid: int, field: str) -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status[field].split()[0]) * 1024 / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description="The controller's resident memory on the paper's fleet.")
    parser.add_argument("program", help="the built wattshed")
    program: str = parser.parse_args().program

    with tempfile.TemporaryDirectory() as folder, free_address() as emulator, free_address() as controller:
        config = Path(folder) / "config.json"
        config.write_text(configuration(emulator))
        emulate = [program, "emulate", "--server", f"http://{controller}"]
        serve = [program, "serve", "--config", str(config), "--state-dir", f"{folder}/state", "--interval", "1s",
                 "--log-level", "error"]
        with serving(emulate, emulator, "/jobs/metrics"), serving(serve, controller, READS[0]) as pid:
            end = time.monotonic() + SECONDS
            while time.monotonic() < end:
                for path in READS:
                    read(controller, path)
                time.sleep(0.2)
            status = json.loads(read(controller, "/v1/status"))
            current, peak = megabytes(pid, "VmRSS"), megabytes(pid, "VmHWM")

    if status["blind"]:
        sys.exit(f"the controller collected nothing, so the figure would be too low: {status['blindBecause']}")
    print(f"Controller on {MANIFESTS.stem} ({status['strategy']}, emulated, scraped directly) after {SECONDS} s: "
          f"{current:.1f} MB resident, {peak:.1f} MB at the peak; the target is under {TARGET_MB} MB")
    return 0 if peak < TARGET_MB else 1


if __name__ == "__main__":
    sys.exit(main())
