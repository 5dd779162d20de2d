"""Bad input names file, line, field and cause, and changes nothing that is stored."""

import contextlib
import signal

import pytest

from support.lab import wattshed
from support.manifests import FRUGAL, fleet
from support.web import Reply

JOB = """\
apiVersion: wattshed.dev/v1alpha1
kind: StreamJob
metadata: {name: ads}
spec:
  operators:
    - {name: read, cpu: 1, memory: 1Gi}
    - {name: count, parallelism: 2, cpu: 500m, memory: 2Gi}
  streams:
    - {from: read, to: count}
"""
each_mistake = pytest.mark.parametrize("text, line, field, cause", [
    (JOB.replace("parallelism", "paralelism"), 7, "spec.operators[1].paralelism", 'did you mean "parallelism"'),
    (JOB.replace("500m", "-1"), 7, "spec.operators[1].cpu", "-1"),
    (JOB.replace("1Gi", "1 gig"), 6, "spec.operators[0].memory", "1 gig"),
    (JOB.replace("to: count", "to: cuont"), 9, "spec.streams[0].to", "cuont"),
], ids=["unknown-field", "negative", "unit", "unknown-operator"])
TOO_LARGE = 17 << 20


def stored(controller):
    jobs = [(each["spec"], each["status"]["generation"]) for each in controller.get("/v1/jobs")["items"]]
    return controller.get("/v1/fleet"), jobs, controller.get("/v1/placements")


@each_mistake
def test_a_bad_body_gets_a_400(controller, text, line, field, cause):
    before = stored(controller)
    reply = controller.send("PUT", "/v1/jobs/ads", text)
    problem = reply.json()
    assert (reply.status, problem["line"], problem["field"]) == (400, line, field)
    assert cause in problem["cause"]
    assert stored(controller) == before


@each_mistake
def test_plan_exits_2(lab, text, line, field, cause):
    path = lab.write("job.yaml", text)
    done = wattshed("plan", "-f", lab.write("fleet.yaml", fleet(FRUGAL)), "-f", path, status=2)
    assert f"{path}:{line}: {field}: " in done.stderr and cause in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("body", ["", "{", "[]", "a: [b\n", b"\xff\xfe\x00", "[" * 100_000],
                         ids=["empty", "cut-json", "list", "cut-yaml", "binary", "deep"])
def test_a_body_that_is_no_manifest_gets_a_400(controller, body):
    before = stored(controller)
    reply = controller.send("PUT", "/v1/fleet", body)
    assert (reply.status, reply.json()["status"]) == (400, 400)
    assert stored(controller) == before


def test_one_bad_file_keeps_apply_and_serve_from_storing_any(lab, controller):
    before = stored(controller)
    bad = lab.write("job.yaml", JOB.replace("500m", "lots"))
    files = ("-f", lab.write("fleet.yaml", fleet(FRUGAL)), "-f", bad)
    assert f"{bad}:7: " in controller.cli("apply", *files, status=2).stderr

    controller.process.stop()
    done = wattshed("serve", *files, "--listen", controller.address, "--state-dir", controller.state, status=2)
    assert f"{bad}:7: " in done.stderr
    controller.restart(signal.SIGKILL)
    assert stored(controller) == before


@pytest.mark.parametrize("text, message", [
    ("controller:\n  perod: 1m\n", ':2: controller.perod: unknown field; did you mean "period"?'),
    ("control:\n  settleTime: soon\n", ":2: control.settleTime: "),
    ("match:\n  node: host\nscrape:\n  targets:\n    - node: rpi1\n", ":5: scrape.targets[0]"),
], ids=["unknown-field", "duration", "missing-field"])
def test_a_bad_configuration_exits_2_and_makes_no_state(lab, text, message):
    config, state = lab.write("config.yaml", text), lab.path("state")
    done = wattshed("serve", "--config", config, "--listen", f"127.0.0.1:{lab.port()}", "--state-dir", state, status=2)
    assert f"{config}{message}" in done.stderr
    assert not state.exists()


def test_a_wrong_route_method_or_parameter_is_explained(controller):
    assert "/openapi.json" in controller.send("GET", "/v1/job").json()["detail"]
    reply = controller.send("DELETE", "/v1/fleet")
    assert (reply.status, set(reply.headers["Allow"].split(", "))) == (405, {"GET", "PUT"})
    reply = controller.send("DELETE", "/v1/jobs/ads?namespce=other")
    assert reply.status == 400 and '"namespace"' in reply.json()["detail"]
    assert controller.placement()


def test_a_post_without_a_length_does_not_swallow_the_next_request(controller):
    with contextlib.closing(controller.connect()) as connection:
        connection.putrequest("POST", "/v1/proposals/0123456789/approve")
        connection.endheaders()
        assert Reply.read(connection.getresponse()).status == 409
        connection.request("GET", "/v1/jobs/ads/placement")
        assert Reply.read(connection.getresponse()).json()["job"] == "ads"


@pytest.mark.parametrize("chunked", [False, True], ids=["with-length", "chunked"])
def test_an_oversized_body_gets_a_413(controller, chunked):
    before = stored(controller)
    # But for its size, a valid job.
    body = JOB.encode() + b"#" * TOO_LARGE
    with contextlib.closing(controller.connect()) as connection:
        # The server need not listen to the end.
        with contextlib.suppress(ConnectionError):
            connection.request("PUT", "/v1/jobs/ads", iter([body]) if chunked else body)
        reply = Reply.read(connection.getresponse())
    assert reply.status == 413 and "16 MiB" in reply.json()["detail"]
    assert stored(controller) == before
