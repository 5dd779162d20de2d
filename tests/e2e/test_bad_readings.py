"""Unknown is never zero: what a broken meter says, through a real Prometheus, is rejected with a reason."""

import time

import pytest

from support.controller import Controller, quick_settings
from support.manifests import fleet, hosts, job, node
from support.servers import Prometheus
from support.waiting import wait_until
from support.web import Stub

# By node: what its meter says, and the reason that we expect.
BROKEN = {"nan": ("NaN", "not a number"), "infinite": ("+Inf", "absurd"), "negative": ("-5", "absurd"),
          "zero": ("0", "absurd"), "sentinel": ("9.2e18", "absurd"), "kilowatts": ("0.1", "absurd"),
          "stale": ("20", "stale"), "frozen": ("20", "offline")}


def exposition(request):
    lines = ['node_hwmon_power_watt{node="sound"} 40', 'plug_available{node="frozen"} 0']
    for name, (value, _) in BROKEN.items():
        # Older than maxAge, but within the five minutes that Prometheus looks back.
        stamp = f" {int((time.time() - 150) * 1000)}" if name == "stale" else ""
        lines.append(f'node_hwmon_power_watt{{node="{name}"}} {value}{stamp}')
    return 200, "\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def controller(module_lab):
    meters = module_lab.keep(Stub(exposition))
    prometheus = Prometheus(module_lab, [{"job_name": "plugs", "static_configs": [{"targets": [meters.address]}]}])
    prometheus.wait_for_samples("plug_available", 1)
    # Believing any of the low readings would make its node the cheapest.
    nodes = fleet(node("sound", (40, 80)), *(node(name, (100, 200)) for name in BROKEN))
    config = {**quick_settings(period="500ms"), "prometheus": {"queries": {"powerAvailable": "plug_available"}}}
    return Controller(module_lab, "--prometheus", prometheus.url, config=config, manifests=[nodes, job()])


@pytest.mark.parametrize("name", BROKEN)
def test_the_reading_is_rejected_and_the_declared_curve_stands(controller, name):
    seen = controller.wait_for_node(name, lambda seen: "rejectedReadings" in seen)
    assert BROKEN[name][1] in seen["rejectedReadings"]["power"]
    assert "power" not in seen["readings"]
    assert (seen["watts"], seen["wattsSource"], seen["curve"]["source"]) == (100, "modelled", "declared")


def test_no_broken_meter_attracts_the_job(controller):
    wait_until("the rejections to be counted", lambda: controller.metrics()["wattshed_collector_rejected_readings"])
    controller.wait_rounds(6)
    placement = controller.placement()
    assert (hosts(placement), placement["revision"]) == ({"sound"}, 1)
