"""What a real Prometheus cannot be made to do: want a token or a tenant, hang, or talk nonsense."""

import json
import threading
from urllib.parse import parse_qs

import pytest

from support.controller import Controller, quick_settings
from support.manifests import FRUGAL, SPARE, fleet, job
from support.waiting import wait_until
from support.web import Stub


def five_watts(request):
    query = parse_qs(request.body)["query"][0]
    # A query for ages starts with time().
    value = "0" if query.startswith("time()") else "5"
    result = [{"metric": {"node": "frugal"}, "value": [0, value]}] if "node_hwmon_power" in query else []
    return 200, json.dumps({"status": "success", "data": {"resultType": "vector", "result": result}})


def start(lab, answer, **access):
    config = {"prometheus": {"url": lab.keep(Stub(answer)).url, "timeout": "30s", **access}}
    return Controller(lab, config=config, manifests=[fleet(FRUGAL), job()])


def test_headers_are_sent_and_a_token_is_read_again_when_it_changes(lab):
    wanted = {"Authorization": "Bearer first", "X-Scope-OrgID": "factory"}

    def answer(request):
        allowed = all(request.headers[name] == value for name, value in wanted.items())
        return five_watts(request) if allowed else (401, "who are you?")

    token = lab.write("token", "first\n")
    controller = start(lab, answer, bearerTokenFile=str(token), headers={"X-Scope-OrgID": "factory"})
    assert controller.nodes()["frugal"]["readings"]["power"]["value"] == 5

    wanted["Authorization"] = "Bearer second"
    wait_until("a refusal", controller.status, lambda status: "401" in status.get("blindBecause", ""))
    token.write_text("second\n")
    wait_until("sight", controller.status, lambda status: not status["blind"])


@pytest.fixture
def hang():
    released = threading.Event()
    yield lambda request: released.wait() and (503, "")
    released.set()


def test_a_server_that_hangs_times_out_and_jobs_are_placed_all_the_same(lab, hang):
    controller = start(lab, hang, timeout="300ms")
    assert "no answer within 0.3s" in controller.status()["blindBecause"]
    controller.wait_until_on("frugal")


def test_sigterm_does_not_wait_for_a_query(lab, hang):
    broken, waiting = threading.Event(), threading.Event()

    def answer(request):
        if not broken.is_set():
            return five_watts(request)
        waiting.set()
        return hang(request)

    controller = start(lab, answer, timeout="1h")
    broken.set()
    wait_until("a query", waiting.is_set)
    assert controller.process.stop() == 0


def vector(items):
    return '{"status": "success", "data": {"resultType": "vector", "result": [' + items + "]}}"


def test_no_fault_of_a_server_that_was_well_changes_a_placement(lab, hang):
    series = '{"metric": {"node": "frugal"}, "value": [0, "900"]}'
    faults = {
        "no answer within": hang,
        "partial": lambda request: (200, vector(series).replace("{", '{"warnings": ["a store is down"], ', 1)),
        "not from a Prometheus API": lambda request: (200, vector(series)[:-9]),
        "larger than": lambda request: (200, vector(" " * (65 << 20))),
    }
    answers = [five_watts]
    config = {**quick_settings(period="1s"),
              "prometheus": {"url": lab.keep(Stub(lambda request: answers[-1](request))).url, "timeout": "3s",
                             "presets": []}}
    controller = Controller(lab, config=config, manifests=[fleet(FRUGAL, SPARE), job()])
    before = controller.wait_until_on("frugal")
    for cause, answer in faults.items():
        answers.append(answer)
        wait_until(cause, controller.status, lambda status: cause in status.get("blindBecause", ""))
        controller.wait_rounds(1)
        assert controller.placement() == before
    answers.append(five_watts)
    wait_until("sight", controller.status, lambda status: not status["blind"])
    assert controller.placement() == before


@pytest.mark.parametrize("status, text, cause", [
    (200, "<html>Please log in</html>", "not from a Prometheus API"),
    (502, "Bad Gateway", "502"),
    (200, '{"status": "success", "isPartial": true, "data": {"resultType": "vector", "result": []}}', "partial"),
    (200, '{"status": "success", "data": {"resultType": "vector", "result": []}}', "no fresh series"),
], ids=["login-page", "proxy-error", "partial", "empty"])
def test_a_useless_answer_makes_the_controller_blind_and_no_node_down(lab, status, text, cause):
    controller = start(lab, lambda request: (status, text))
    assert cause in controller.status()["blindBecause"]
    assert controller.nodes()["frugal"]["state"] == "ready"
