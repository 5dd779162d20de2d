"""Neither a job that does not fit nor a long search holds up anything else."""

import os
from pathlib import Path

import pytest

from support.controller import STRATEGIES, Controller
from support.manifests import FRUGAL, SERVER, SPARE, fleet, job, node
from support.waiting import wait_until


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_job_that_does_not_fit_blocks_no_other(lab, strategy):
    controller = Controller(lab, "--strategy", strategy, manifests=[fleet(FRUGAL), job("a-giant", cpu=5), job()])
    controller.wait_until_on("frugal")
    controller.put(job("later"))
    controller.wait_until_on("frugal", job="later")
    refusal = controller.send("GET", "/v1/jobs/a-giant/placement")
    assert refusal.status == 409
    assert "5 cores" in refusal.json()["detail"]

    controller.wait_rounds(3)
    assert [each["action"] for each in controller.decisions() if each.get("job") == "a-giant"] == ["unplaced"]

    controller.put(fleet(FRUGAL, SPARE, SERVER))
    controller.wait_until_on("server", job="a-giant")


def cpu_seconds(process):
    fields = Path(f"/proc/{process.child.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def test_reads_and_writes_are_answered_while_a_plan_is_made(lab):
    controller = Controller(lab, "--budget", "1h", "--threads", "1",
                            manifests=[fleet(FRUGAL), job(control={"paused": True})])
    before = controller.wait_until_on("frugal")
    # Sizes that divide nothing evenly, so that the search cannot prove that it is done.
    nodes = [node(f"n{i}", (5, 9 + i * 7 % 23, 40 + i * 11 % 31), cpu=3 + i % 7) for i in range(200)]
    controller.put(fleet(FRUGAL, *nodes))
    controller.wait_for_decision(action="held")
    operators = [{"name": f"op{i}", "parallelism": 20, "cpu": 0.31 + i * 0.037, "memory": "1Gi"} for i in range(30)]
    streams = [{"from": f"op{i}", "to": f"op{i + 1}"} for i in range(29)]

    start = cpu_seconds(controller.process)
    controller.put(job("hard", operators=operators, streams=streams))
    # Nothing else keeps the controller busy.
    wait_until("the search to be under way", lambda: cpu_seconds(controller.process) > start + 0.3)

    assert controller.placement() == before
    assert len(controller.nodes()) == 201
    assert controller.metrics()["wattshed_blind"] == 0
    assert controller.get("/readyz")["status"] == "ok"
    assert controller.put(job("later")).status == 201
    assert "being planned" in controller.send("GET", "/v1/jobs/hard/placement").json()["detail"]
