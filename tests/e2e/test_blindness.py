"""A dead Prometheus is not a dead fleet."""

from support.controller import table
from support.waiting import wait_until


def test_placements_hold_while_prometheus_is_stopped(lab, loop):
    emulator, controller = loop.start(lab, "optimize", period="1s")
    before = controller.wait_until_on("frugal")
    assert controller.metrics()["wattshed_blind"] == 0

    loop.prometheus.process.stop()
    status = wait_until("blindness", controller.status, lambda seen: loop.prometheus.address in
                        seen.get("blindBecause", ""))
    assert status["blind"]
    emulator.set_node("frugal", up=False)
    # For longer than downAfter, and than a period.
    controller.wait_rounds(20)

    assert controller.placement() == before
    assert controller.get("/readyz") == {"status": "ok", "blind": True}
    assert "blind" in controller.wait_for_decision(trigger="telemetry")["reason"]
    assert controller.metrics()["wattshed_blind"] == 1
    listing = controller.cli("get", "nodes")
    assert "blind" in listing.stderr
    assert [(row["STATE"], row["READINGS"]) for row in table(listing.stdout)] == [("ready", "-")] * 3

    loop.prometheus.process.start()
    assert controller.trigger_of(controller.wait_until_on("spare")) == "node-lost"
    controller.wait_for_decision(trigger="telemetry", reason="readings are back")
    wait_until("sight", controller.status, lambda seen: not seen["blind"])
    # Prometheus has the controller's own metrics too.
    wait_until("a scrape of the controller", lambda: loop.prometheus.query('wattshed_blind{job="wattshed"} == 0'))
