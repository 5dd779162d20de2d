"""Real agents in network namespaces, with real delay between them, scraped by a real Prometheus."""

import pytest

from support.agents import Agent
from support.controller import Controller, quick_settings
from support.manifests import fleet, job, node
from support.network import add_host, delay, filter_input, prepare_bridge
from support.servers import Prometheus, shipped_scrape_job

GATEWAY = "10.98.0.1"
ADDRESSES = {"near": "10.98.0.2", "far": "10.98.0.3", "broker": "10.98.0.4"}
NEAR_MS, FAR_MS = 3, 120


@pytest.fixture(scope="module")
def site(module_lab):
    """The job reads from the zone `sensors`. `far` draws less, so only a measurement can speak for `near`."""
    lab = module_lab
    prepare_bridge("lan", GATEWAY)
    for name, address in ADDRESSES.items():
        add_host(lab, name, address, "lan")
    delay(lab, "near", "lan", NEAR_MS)
    delay(lab, "far", "lan", FAR_MS)
    # Anything that takes connections will do for a broker.
    Agent(lab, "broker", host="broker", address=ADDRESSES["broker"])

    targets = [{"targets": [f"{ADDRESSES[name]}:9477" for name in ("near", "far")]}]
    prometheus = Prometheus(lab, [shipped_scrape_job("wattshed-agent", targets, scrape_interval="2s")])
    nodes = fleet(node("near", (40, 80)), node("far", (4, 8)),
                  zones=[{"name": "sensors", "address": f"{ADDRESSES['broker']}:9477"}])
    controller = Controller(lab, "--prometheus", prometheus.url, "--insecure", host=GATEWAY,
                            config=quick_settings(period="1s"),
                            manifests=[nodes, job(origin="sensors", maxLatencyMs=60)])
    controller.wait_until_on("far")
    for name in ("near", "far"):
        Agent(lab, name, "--server", controller.url, host=name, address=ADDRESSES[name])
    return controller


def probe(controller, name, to, accept):
    def find(seen):
        return next((each for each in seen.get("probes", []) if each["to"] == to), None)

    return find(controller.wait_for_node(name, lambda seen: find(seen) and accept(find(seen))))


def test_the_nearer_node_is_chosen(site):
    site.wait_until_on("near")
    for name, to, added in (("near", "sensors", NEAR_MS), ("far", "sensors", FAR_MS),
                            ("near", "far", NEAR_MS + FAR_MS)):
        # A busy machine adds to the delay, so this waits for a quiet moment; nothing may ever take away from it.
        seen = probe(site, name, to, lambda each: each["reachable"] and each["latencyMs"]["value"] < added + 25)
        assert seen["latencyMs"]["value"] > 0.9 * added


@pytest.mark.parametrize("cut", ["drop", "meta l4proto tcp reject with tcp reset"])
def test_a_cut_link_reads_as_unreachable_and_not_as_fast(site, cut):
    site.wait_until_on("near")
    filter_input("broker", f"ip saddr {ADDRESSES['near']} {cut}")
    assert "latencyMs" not in probe(site, "near", "sensors", lambda each: not each["reachable"])
    assert "unreachable" in site.wait_until_on("far")["reason"]

    filter_input("broker", "accept")
    site.wait_until_on("near")
