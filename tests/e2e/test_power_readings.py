"""A changed power reading alone moves a job: node_exporter, through Prometheus and the default queries."""

import pytest

from support.controller import STRATEGIES, Controller, quick_settings
from support.manifests import fleet, job, node
from support.servers import NodeExporter, Prometheus, shipped_scrape_job


@pytest.fixture(scope="module")
def meters(module_lab):
    # Without the cpu collector, or this machine's real load would decide.
    return {name: NodeExporter(module_lab, "meminfo") for name in ("left", "right")}


@pytest.fixture(scope="module")
def prometheus(module_lab, meters):
    targets = [exporter.address for exporter in meters.values()]
    return Prometheus(module_lab, [shipped_scrape_job("node", [{"targets": targets}])])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_job_leaves_a_node_that_draws_more_than_declared(lab, meters, prometheus, strategy):
    meters["left"].set_watts(15)
    meters["right"].set_watts(20)
    prometheus.wait_for_samples("node_hwmon_power_watt", 2)
    nodes = fleet(node("left", (10, 20), aliases=[meters["left"].address]),
                  node("right", (20, 40), aliases=[meters["right"].address]),
                  node("unmetered", (200, 400)))
    controller = Controller(lab, "--prometheus", prometheus.url, "--strategy", strategy,
                            config=quick_settings(downAfter="1m"), manifests=[nodes, job(cpu=1)])
    controller.wait_until_on("left")
    left = controller.wait_for_node("left", lambda seen: seen["wattsSource"] == "measured")
    assert (left["watts"], left["readings"]["power"]["source"]) == (15, "prometheus")

    meters["left"].set_watts(90)
    assert controller.trigger_of(controller.wait_until_on("right")) == "power-drift"
    seen = controller.nodes()
    assert seen["left"]["curve"]["source"] == "metered"
    assert seen["left"]["curve"]["watts"][-1] > 90
    assert (seen["unmetered"]["watts"], seen["unmetered"]["wattsSource"]) == (200, "modelled")
