"""A changed latency alone moves a job: blackbox_exporter, through the shipped relabelling and the default queries."""

import pytest

from support.controller import STRATEGIES, Controller, quick_settings
from support.lab import run
from support.manifests import FRUGAL, SPARE, fleet, job, node
from support.servers import SHIPPED, Banner, BlackboxExporter, Prometheus, shipped_scrape_job
from support.waiting import wait_until

# Round trips in seconds. One way, the job's bound of 200 ms lies between the last two.
NEAR, MIDDLING, FAR = 0, 0.2, 0.6


class Network:
    """The job's source is on a gateway, which probes the two nodes that can run it."""

    def __init__(self, lab):
        self.frugal, self.spare = lab.keep(Banner()), lab.keep(Banner(MIDDLING))
        probes = {"labels": {"__prober": BlackboxExporter(lab).address},
                  "targets": [self.frugal.address, self.spare.address]}
        self.prometheus = Prometheus(lab, [shipped_scrape_job("latency", [probes], params={"module": ["banner"]},
                                                              scrape_interval="1s", scrape_timeout="1s")])

    def start(self, lab, strategy, frugal_delay, **settings):
        self.frugal.delay = frugal_delay
        self.prometheus.wait_for_samples("probe_success", 2)
        nodes = fleet({**FRUGAL, "aliases": [self.frugal.address]}, {**SPARE, "aliases": [self.spare.address]},
                      node("gateway", aliases=["127.0.0.1"], cordoned=True), defaultLatencyMs=500)
        controller = Controller(lab, "--prometheus", self.prometheus.url, "--strategy", strategy,
                                config=quick_settings(downAfter="10m", **settings), manifests=[nodes])
        wait_for_probes(controller, lambda probes: {"frugal", "spare"} == {to for to in probes if probes[to]})
        controller.put(job(origin="gateway", maxLatencyMs=200, weights={"resource": 0, "network": 1, "power": 0}))
        return controller


def wait_for_probes(controller, accept):
    """`accept` sees the one-way milliseconds to each node, or None where the probe failed."""
    def probes():
        return {probe["to"]: probe["latencyMs"]["value"] if probe["reachable"] else None
                for probe in controller.nodes()["gateway"].get("probes", [])}

    return wait_until("the probes", probes, accept)


@pytest.fixture(scope="module")
def network(module_lab):
    return Network(module_lab)


def test_the_shipped_configuration_is_valid():
    assert "SUCCESS" in run("promtool", "check", "config", SHIPPED / "prometheus.yml").stdout
    run("prometheus-blackbox-exporter", "--config.check", f"--config.file={SHIPPED / 'blackbox.yml'}")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_job_leaves_a_node_that_has_become_far(lab, network, strategy):
    controller = network.start(lab, strategy, NEAR)
    controller.wait_until_on("frugal")

    network.frugal.delay = FAR
    assert controller.trigger_of(controller.wait_until_on("spare")) == "latency-drift"


def test_round_trips_are_halved(lab, network):
    controller = network.start(lab, "optimize", NEAR)
    # No whole round trip is under 200 ms, however idle the machine.
    assert wait_for_probes(controller, lambda probes: (probes.get("spare") or 200) < 200)["spare"] >= 100


def test_a_failed_probe_does_not_make_a_link_look_better(lab, network):
    controller = network.start(lab, "optimize", FAR, period="500ms")
    before = controller.wait_until_on("spare")

    network.frugal.delay = None
    wait_for_probes(controller, lambda probes: probes.get("frugal", 0) is None)
    network.prometheus.wait_for_samples("probe_success", 2)
    controller.wait_rounds(6)
    assert controller.placement() == before
    assert controller.nodes()["frugal"]["state"] == "ready"

    # A probe that is as fast and succeeds does move it.
    network.frugal.delay = NEAR
    controller.wait_until_on("frugal")
