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
