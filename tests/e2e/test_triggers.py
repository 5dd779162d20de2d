"""Each trigger changes a placement, with the emulator read through a real Prometheus and the default queries."""

import pytest

from support.controller import STRATEGIES
from support.loop import NODES, fleet_of
from support.manifests import SERVER, SPARE, hosts, job, tasks_per_node
from support.waiting import wait_until

each_strategy = pytest.mark.parametrize("strategy", STRATEGIES)
# Leaves the frugal node no room for a task under maxUtilization, yet starves none that is there.
CROWDING_CPU = 3.1


def wait_for_throughput(controller, accept):
    def throughput():
        return controller.get("/v1/jobs/ads")["status"].get("readings", {}).get("throughput")

    return wait_until("the throughput", throughput, lambda reading: reading and accept(reading["value"]))


@each_strategy
def test_low_throughput_gives_performance_mode_with_more_room_and_back(lab, loop, strategy):
    emulator, controller = loop.start(lab, strategy, job(minThroughput=500), period="2s")
    controller.wait_until_on("frugal")
    # Under minThroughput too, but all that is offered: a quiet source is no breach.
    wait_for_throughput(controller, lambda value: 80 < value < 120)
    controller.wait_rounds(12)
    assert controller.placement()["mode"] == "energy"

    emulator.set_load(10)
    relieved = controller.wait_for_placement(lambda placement: placement["mode"] == "performance")
    assert controller.trigger_of(relieved) == "throughput-low"
    assert "server" in hosts(relieved)
    wait_for_throughput(controller, lambda value: value > 900)

    emulator.set_load(1)
    controller.wait_for_placement(lambda placement: placement["mode"] == "energy" and hosts(placement) == {"frugal"})
    assert controller.wait_for_decision(trigger="throughput-recovered")["revision"] > relieved["revision"]


@each_strategy
def test_a_node_dies_and_comes_back(lab, loop, strategy):
    emulator, controller = loop.start(lab, strategy)
    controller.wait_until_on("frugal")

    emulator.set_node("frugal", up=False)
    assert controller.trigger_of(controller.wait_until_on("spare")) == "node-lost"
    assert controller.nodes()["frugal"]["state"] == "down"
    wait_for_throughput(controller, lambda value: value > 80)

    emulator.set_node("frugal", up=True)
    assert controller.trigger_of(controller.wait_until_on("frugal")) == "node-joined"
    assert controller.nodes()["frugal"]["state"] == "ready"


@each_strategy
def test_a_node_joins_and_leaves(lab, loop, strategy):
    _, controller = loop.start(lab, strategy, declared=(SPARE, SERVER))
    controller.wait_until_on("spare")

    controller.put(fleet_of(*NODES))
    assert controller.trigger_of(controller.wait_until_on("frugal")) == "node-joined"

    controller.put(fleet_of(SPARE, SERVER))
    assert controller.trigger_of(controller.wait_until_on("spare")) == "node-lost"


@each_strategy
def test_free_resources_drift(lab, loop, strategy):
    emulator, controller = loop.start(lab, strategy)
    controller.wait_until_on("frugal")

    emulator.set_node("frugal", foreignCpu=CROWDING_CPU)
    assert controller.trigger_of(controller.wait_until_on("spare")) == "overload"

    emulator.set_node("frugal", foreignCpu=0)
    assert controller.trigger_of(controller.wait_until_on("frugal")) == "resource-drift"


@each_strategy
def test_a_job_changes(lab, loop, strategy):
    _, controller = loop.start(lab, strategy)
    before = controller.wait_until_on("frugal")

    controller.put(job(counters=3))
    after = controller.wait_for_placement(lambda placement: placement["revision"] > before["revision"])
    assert controller.trigger_of(after) == "job-changed"
    assert tasks_per_node(after) == {"frugal": 4}


def make_room_unnoticed(lab, loop, strategy, period):
    """No node's load can drift by five times its size."""
    emulator, controller = loop.start(lab, strategy, foreign_cpu=CROWDING_CPU, driftShare=5, period=period)
    before = controller.wait_until_on("spare")
    emulator.set_node("frugal", foreignCpu=0)
    controller.wait_for_node("frugal", lambda node: node["background"]["cpu"] < 1)
    return controller, before


@each_strategy
def test_a_drift_under_the_share_is_picked_up_when_the_period_ends(lab, loop, strategy):
    controller, _ = make_room_unnoticed(lab, loop, strategy, period="2s")
    assert controller.trigger_of(controller.wait_until_on("frugal")) == "period"


def test_a_drift_under_the_share_moves_nothing_before_the_period_ends(lab, loop):
    controller, before = make_room_unnoticed(lab, loop, "optimize", period="1h")
    controller.wait_rounds(10)
    assert controller.placement() == before


def test_a_job_does_not_push_itself_off_its_node(lab, loop):
    # Counted twice, these 2 cores would be over the 2.8 that the node gives.
    _, controller = loop.start(lab, "optimize", job(cpu=1), period="1s")
    before = controller.wait_until_on("frugal")
    controller.wait_for_node("frugal", lambda node: node["readings"].get("cpu", {}).get("value", 0) > 0.35)
    controller.wait_rounds(14)
    controller.wait_for_node("frugal", lambda node: node["background"]["cpu"] < 0.3)
    assert controller.placement() == before
