"""Jobs and nodes come and go under names that never return. Nothing may keep growing. Run by `make bench-soak`."""

import argparse
import contextlib
import io
import itertools
import random
import statistics
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

from cases import Document, draw_job, draw_links, draw_node, manifest
from resident_memory import megabytes
from support.controller import Controller, quick_settings
from support.lab import Lab
from support.servers import Prometheus, shipped_scrape_job
from support.web import Stub

NODES, ZONES, JOBS, TASKS = 100, 5, 20, 20
READS = ("/v1/jobs", "/v1/nodes", "/v1/decisions", "/v1/status", "/v1/history", "/v1/placements")
MOST_GROWTH = 0.05


class Churn:
    def __init__(self) -> None:
        self.dice = random.Random(1)
        self.numbers = itertools.count()
        self.nodes = deque((self.new_node() for _ in range(NODES)), maxlen=NODES)
        self.links = draw_links(ZONES, self.dice)
        self.jobs: deque[str] = deque()

    def new_node(self) -> Document:
        return draw_node(next(self.numbers), ZONES, 0.5, self.dice)

    def readings(self) -> str:
        return "".join(f'node_hwmon_power_watt{{node="{node["name"]}"}} '
                       f'{node["power"]["watts"][0] * random.uniform(1, 1.2)}\n' for node in list(self.nodes))

    def step(self, controller: Controller) -> None:
        self.nodes.append(self.new_node())
        fleet = manifest("Fleet", "soak", {"nodes": list(self.nodes), "links": self.links})
        controller.put(fleet)
        controller.must("PUT", "/v1/engines/storm/nodes", {"nodes": [{"name": each["name"]} for each in self.nodes]})
        job = manifest("StreamJob", f"job{next(self.numbers)}", draw_job(TASKS, 0.2, ZONES, self.dice))
        controller.put(job)
        self.jobs.append(job["metadata"]["name"])
        if len(self.jobs) > JOBS:
            controller.must("DELETE", f"/v1/jobs/{self.jobs.popleft()}")
        for name in self.jobs:
            controller.must("POST", f"/v1/jobs/{name}/reports", {"throughput": self.dice.uniform(90, 110)})
        drain = f"/v1/nodes/{self.dice.choice(self.nodes)['name']}/drain"
        controller.must("PUT", drain)
        for path in READS:
            controller.must("GET", path)
        controller.send("POST", "/v1/plans?budget=10ms", {"apiVersion": "v1", "kind": "List", "items": [fleet, job]})
        controller.must("DELETE", drain)


def sizes(controller: Controller) -> dict[str, float]:
    pid = controller.process.child.pid
    return {"resident MB": megabytes(pid, "VmRSS"),
            "database MB": sum(path.stat().st_size for path in controller.state.iterdir()) / 1e6,
            "series": len(controller.metrics()), "open files": len(list(Path(f"/proc/{pid}/fd").iterdir()))}


def soak(lab: Lab, minutes: float) -> bool:
    churn, port = Churn(), lab.port()
    meters = lab.keep(Stub(lambda request: (200, churn.readings())))
    prometheus = Prometheus(lab, [shipped_scrape_job("wattshed", [{"targets": [f"127.0.0.1:{port}"]}]),
                                  {"job_name": "meters", "static_configs": [{"targets": [meters.address]}]}])
    controller = Controller(lab, "--prometheus", prometheus.url, "--log-level", "error", "--budget", "20ms", port=port,
                            config=quick_settings(period="10s"), interval="1s")
    samples, end = [], time.monotonic() + minutes * 60
    while (start := time.monotonic()) < end:
        churn.step(controller)
        samples.append(sizes(controller))
        time.sleep(max(0.0, start + 1 - time.monotonic()))

    print(f"{len(samples)} jobs and as many nodes came and went, with {controller.decisions()[0]['id']} decisions and "
          f"{len(controller.log())} errors. The median of each quarter:")
    flat = not controller.log() and not controller.status()["blind"]
    quarter = len(samples) // 4
    for name in samples[0]:
        medians = [statistics.median(each[name] for each in samples[i * quarter:(i + 1) * quarter]) for i in range(4)]
        print(f"  {name}: {', '.join(f'{median:.1f}' for median in medians)}")
        flat = flat and medians[3] <= max(medians[1:3]) * (1 + MOST_GROWTH)
    return flat


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    minutes: float = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab:
        flat = soak(lab, minutes)
        with contextlib.redirect_stdout(io.StringIO()):
            lab.close()
    return 0 if flat else 1


if __name__ == "__main__":
    sys.exit(main())
