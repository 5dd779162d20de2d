"""The real exporters, read without a Prometheus."""

from support.controller import Controller, quick_settings
from support.manifests import FRUGAL, SPARE, fleet, job
from support.servers import Banner, BlackboxExporter, NodeExporter


def start(lab, targets, *jobs):
    config = {**quick_settings(downAfter="500ms"), "scrape": {"timeout": "30s", "targets": targets}}
    return Controller(lab, config=config, manifests=[fleet(FRUGAL, SPARE), *jobs])


def test_node_exporter_gives_cpu_memory_and_power(lab):
    exporter = NodeExporter(lab, "cpu", "meminfo")
    exporter.set_watts(6)
    controller = start(lab, [{"url": f"{exporter.url}/metrics", "node": "frugal"}])

    readings = controller.wait_for_node("frugal", lambda seen: "cpu" in seen["readings"])["readings"]
    assert {name: reading["source"] for name, reading in readings.items()} == dict.fromkeys(
        ["up", "cpu", "memory", "power"], "scrape")
    assert 0 < readings["memory"]["value"] < 1
    assert readings["power"]["value"] == 6
    assert controller.status()["missingReadings"]["power"] == ["spare"]


def test_a_node_whose_exporter_dies_is_evacuated(lab):
    exporters = {name: NodeExporter(lab, "meminfo") for name in ("frugal", "spare")}
    controller = start(lab, [{"url": f"{each.url}/metrics", "node": name} for name, each in exporters.items()], job())
    controller.wait_until_on("frugal")

    exporters["frugal"].process.stop()
    assert controller.trigger_of(controller.wait_until_on("spare")) == "node-lost"


def test_blackbox_exporter_gives_half_the_round_trip_or_a_failure(lab):
    banner = lab.keep(Banner(0.2))
    probe = f"{BlackboxExporter(lab).url}/probe?module=banner&target={banner.address}"
    controller = start(lab, [{"url": probe, "from": "frugal", "to": "spare"}])

    # No whole round trip is under 200 ms.
    seen = controller.wait_for_node("frugal", lambda node: node["probes"][0]["latencyMs"]["value"] < 200)
    assert seen["probes"][0]["latencyMs"]["value"] >= 100

    banner.delay = None
    seen = controller.wait_for_node("frugal", lambda node: not node["probes"][0]["reachable"])
    assert seen["probes"] == [{"to": "spare", "reachable": False}]
