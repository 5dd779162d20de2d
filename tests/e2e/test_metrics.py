"""The controller's own /metrics."""

import pytest

from support.controller import Controller
from support.lab import run
from support.manifests import FRUGAL, SPARE, fleet, job
from support.waiting import wait_until
from support.web import Stub

ADS = 'job_name="ads",job_namespace="default"'


@pytest.fixture(scope="module")
def controller(module_lab):
    # Just what the declared curve gives, so that the modelled figures stay round.
    meter = module_lab.keep(Stub(lambda request: (200, "node_hwmon_power_watt 40\n")))
    config = {"scrape": {"timeout": "30s", "targets": [{"url": meter.url, "node": "spare"}]}, "maxAge": "1h"}
    made = Controller(module_lab, config=config, manifests=[fleet(FRUGAL, SPARE), job(cpu=1)])
    made.wait_until_on("frugal")
    made.must("POST", "/v1/jobs/ads/reports", {"throughput": 290})
    wait_until("the report", lambda: f"wattshed_job_throughput_tuples_per_second{{{ADS}}}" in made.metrics())
    return made


def test_promtool_finds_nothing_wrong(controller):
    done = run("promtool", "check", "metrics", stdin=controller.must("GET", "/metrics").text)
    assert done.stdout + done.stderr == ""


def test_every_metric_has_our_prefix(controller):
    assert {name.split("_")[0] for name in controller.metrics()} == {"wattshed"}


def test_the_figures_are_right(controller):
    expected = {
        'wattshed_node_watts{node="spare",source="measured"}': 40,
        'wattshed_node_watts{node="frugal",source="measured"}': None,
        'wattshed_node_watts{node="frugal",source="modelled"}': 6,
        "wattshed_fleet_watts": 6 + 40,
        "wattshed_fleet_round_robin_watts": 5 + 50,
        "wattshed_fleet_empty_watts": 4 + 40,
        'wattshed_node_tasks{node="frugal"}': 2,
        'wattshed_node_tasks{node="spare"}': 0,
        f"wattshed_job_throughput_tuples_per_second{{{ADS}}}": 290,
        f"wattshed_job_latency_seconds{{{ADS}}}": 0,
        f'wattshed_job_mode{{{ADS},mode="energy"}}': 1,
        f'wattshed_job_mode{{{ADS},mode="performance"}}': 0,
        'wattshed_replacements_total{reason="job-added"}': 1,
        'wattshed_replacements_total{reason="node-lost"}': 0,
        "wattshed_blind": 0,
    }
    metrics = controller.metrics()
    assert {name: metrics.get(name) for name in expected} == expected
    assert metrics["wattshed_planning_duration_seconds_count"] >= 1
    assert [value for name, value in metrics.items() if name.startswith("wattshed_collector_up{")] == [1]


def test_energy_and_carbon_are_counted_by_node_and_job(lab):
    zones = [{"name": "sunny", "gramsPerKWh": 720, "solarWatts": 3}]
    controller = Controller(lab, manifests=[fleet({**FRUGAL, "zone": "sunny"}, SPARE, zones=zones), job(cpu=1)])
    controller.wait_until_on("frugal")
    controller.wait_rounds(2)
    before = controller.metrics()
    controller.wait_rounds(2)
    after = controller.metrics()

    def rise(name, labels):
        return after[f"wattshed_{name}_total{{{labels}}}"] - before[f"wattshed_{name}_total{{{labels}}}"]

    frugal, spare = (f'node="{name}",source="modelled"' for name in ("frugal", "spare"))
    seconds = rise("node_energy_joules", spare) / 40
    assert seconds > 0
    assert rise("node_energy_joules", frugal) == pytest.approx(6 * seconds)
    assert rise("job_energy_joules", ADS) == pytest.approx(2 * seconds)
    # Half of the node's 6 W is from the grid.
    grams = [rise("node_carbon_grams", frugal), rise("job_carbon_grams", ADS)]
    assert grams == pytest.approx([watts * seconds * 720 / 3.6e6 for watts in (3, 1)])
    assert f"wattshed_node_carbon_grams_total{{{spare}}}" not in after, "its intensity is not known"
