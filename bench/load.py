"""Placement reads, slow clients and a flood of plans, at 1,000 nodes and 100 jobs. Run by `make bench-load`."""

import contextlib
import io
import itertools
import json
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import SIZES, draw_case
from resident_memory import megabytes
from support.controller import Controller
from support.lab import Lab

SECONDS = 20
CONNECTIONS = 32
LEAST_READS, MOST_P99_MS = 15_000, 20
EVERY_JOB_IN_TURN = """
local requests, turn = {}, 0
init = function() for i = 0, 99 do requests[i] = wrk.format("GET", "/v1/jobs/job" .. i .. "/placement") end end
request = function() turn = turn + 1 return requests[turn % 100] end
done = function(summary, latency)
  local errors = summary.errors
  print(string.format("RESULT %f %f %d", summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000,
                      errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
"""


@contextlib.contextmanager
def meanwhile(action: Callable[[], object], threads: int = 1) -> Iterator[None]:
    done = threading.Event()

    def repeat() -> None:
        while not done.is_set():
            action()

    with ThreadPoolExecutor(threads) as pool:
        running = [pool.submit(repeat) for _ in range(threads)]
        try:
            yield
        finally:
            done.set()
        for each in running:
            each.result()


def read_placements(lab: Lab, controller: Controller, title: str) -> bool:
    planning = "wattshed_planning_duration_seconds_sum"
    before = controller.metrics()[planning]
    output = subprocess.run(["wrk", "--threads", "1", "--connections", str(CONNECTIONS), "--duration", f"{SECONDS}s",
                             "--script", lab.write("reads.lua", EVERY_JOB_IN_TURN), controller.url],
                            capture_output=True, text=True, check=True).stdout
    reads, p99, errors = map(float, re.findall(r"RESULT (.*)", output)[0].split())
    print(f"{title}: {reads:,.0f} reads a second, p99 {p99:.1f} ms, {errors:.0f} errors; "
          f"planning for {controller.metrics()[planning] - before:.0f} s of {SECONDS}", flush=True)
    return reads >= LEAST_READS and p99 < MOST_P99_MS and errors == 0


def slowest_answer(controller: Controller) -> float:
    """Of health checks and reads, each on a new connection."""
    slowest, end = 0.0, time.monotonic() + SECONDS
    for path in itertools.cycle(("/healthz", "/v1/jobs/job0/placement")):
        if (start := time.monotonic()) > end:
            break
        controller.must("GET", path)
        slowest = max(slowest, time.monotonic() - start)
        time.sleep(0.02)
    return slowest


def hold_connections(controller: Controller, title: str, start: bytes, drip: bytes) -> bool:
    def hold() -> None:
        with contextlib.ExitStack() as stack:
            held = [stack.enter_context(socket.create_connection(("127.0.0.1", controller.port))) for _ in range(500)]
            # New ones follow before the server would close those that are idle.
            for sent in (start, drip, drip, drip):
                for connection in held:
                    connection.sendall(sent)
                time.sleep(1)

    with meanwhile(hold):
        slowest = slowest_answer(controller)
    print(f"Beside 500 {title} connections: the slowest answer took {slowest * 1000:.0f} ms", flush=True)
    return slowest < 1


def flood(controller: Controller, body: str) -> bool:
    statuses: Counter[int] = Counter()
    with meanwhile(lambda: statuses.update([controller.send("POST", "/v1/plans?budget=1s", body).status]), threads=32):
        start, before = time.monotonic(), controller.metrics()["wattshed_rounds_total"]
        slowest = slowest_answer(controller)
        rounds, seconds = controller.metrics()["wattshed_rounds_total"] - before, time.monotonic() - start
    print(f"32 clients asking for plans of the same size: answers {dict(statuses)}; {rounds:.0f} rounds in "
          f"{seconds:.0f} s, at one a second; the slowest other answer took {slowest * 1000:.0f} ms", flush=True)
    return statuses[429] > 0 and set(statuses) <= {200, 422, 429} and rounds >= 0.8 * seconds


def measure(lab: Lab) -> bool:
    case = draw_case(SIZES["large"], seed=1)
    manifests = lab.write("case.json", json.dumps(case))

    def start(*flags: str, **config: object) -> Controller:
        controller = Controller(lab, "-f", manifests, "--log-level", "error", *flags, config=config, interval="1s")
        for job in case["items"][1:]:
            controller.wait_for_placement(job=job["metadata"]["name"])
        return controller

    controller = start()
    met = [read_placements(lab, controller, "At rest"),
           hold_connections(controller, "idle", b"", b""),
           hold_connections(controller, "slow", b"GET /v1/jobs HTTP/1.1\r\nX-Slow: ", b"x")]
    print(f"Peak memory so far: {megabytes(controller.process.child.pid, 'VmHWM'):.0f} MB")
    met.append(flood(controller, json.dumps(case)))
    print(f"Peak memory with the flood: {megabytes(controller.process.child.pid, 'VmHWM'):.0f} MB")
    controller.process.stop()

    controller = start("--budget", "1s", controller={"period": "100ms"}, control={"settleTime": "0s"})
    met.append(read_placements(lab, controller, "While the optimiser runs"))
    return all(met)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab:
        met = measure(lab)
        with contextlib.redirect_stdout(io.StringIO()):
            lab.close()
    print("Every target is met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
