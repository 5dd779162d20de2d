"""A full disk, a damaged or newer database, and a clock that jumps: each is named, and destroys nothing."""

import contextlib
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest

from support.controller import Controller, quick_settings
from support.lab import wattshed
from support.manifests import FRUGAL, SPARE, fleet, job
from support.web import Stub


def test_a_full_disk_refuses_writes_and_keeps_serving_until_there_is_room(lab):
    state = lab.path("state")
    state.mkdir()
    small_disk = ("unshare", "--map-root-user", "--mount", "sh", "-c",
                  'mount -t tmpfs -o size=2m tmpfs "$0" && exec "$@"', state)
    controller = Controller(lab, manifests=[fleet(FRUGAL, SPARE), job()], state=state, under=small_disk)
    before = controller.wait_until_on("frugal")
    disk = Path(f"/proc/{controller.process.child.pid}/root{state}")
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(4 << 20))

    for method, path, body in (("PUT", "/v1/jobs/late", job("late")), ("DELETE", "/v1/jobs/ads", None),
                               ("PUT", "/v1/nodes/frugal/drain", None), ("PUT", "/v1/fleet", fleet(SPARE))):
        refusal = controller.send(method, path, body)
        assert refusal.status == 503 and "disk is full" in refusal.json()["detail"]
    assert "disk is full" in controller.wait_for_log("could not be stored")[0]["error"]
    controller.wait_rounds(2)
    assert controller.placement() == before
    assert controller.send("GET", "/v1/jobs/late").status == 404
    assert controller.nodes()["frugal"]["state"] == "ready"

    (disk / "filler").unlink()
    controller.put(job("late"))
    late = controller.wait_for_placement(job="late")
    controller.process.child.send_signal(signal.SIGSTOP)
    successor = Controller(lab, state=shutil.copytree(disk, lab.path("copy")))
    assert (successor.placement(), successor.placement("late")) == (before, late)


def executing(statement):
    def spoil(path):
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            database.execute(statement)

    return spoil


def overwriting(start, length):
    def spoil(path):
        content = path.read_bytes()
        path.write_bytes(content[:start] + b"x" * length + content[start + length:])

    return spoil


@pytest.mark.parametrize("spoil, cause", [
    (overwriting(0, 100), "damaged"),
    (overwriting(4096, 4096), "damaged"),
    (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "damaged"),
    (executing("UPDATE objects SET body = substr(body, 1, 50) WHERE kind = 'job'"), "damaged"),
    (executing("UPDATE events SET body = substr(body, 1, 50)"), "damaged"),
    (executing("PRAGMA user_version = 99"), "run the newer Wattshed"),
], ids=["header", "page", "cut-off", "job", "decision", "newer"])
def test_a_database_that_cannot_be_read_is_refused_and_left_as_it_is(lab, controller, spoil, cause):
    controller.wait_for_decision(action="placed")
    controller.process.stop()
    database = controller.state / "wattshed.db"
    spoil(database)
    before = database.read_bytes()
    done = wattshed("serve", "--listen", controller.address, "--state-dir", controller.state,
                    "-f", lab.write("job.yaml", job("other")), status=1)
    assert cause in done.stderr
    assert database.read_bytes() == before


@pytest.mark.parametrize("days", [400, -400])
def test_a_jump_of_the_clock_is_logged_and_moves_nothing(lab, days):
    offset = lab.write("offset", "+0")
    library, = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    false_clock = ("env", f"LD_PRELOAD={library}", f"FAKETIME_TIMESTAMP_FILE={offset}", "FAKETIME_NO_CACHE=1",
                   "FAKETIME_DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0")
    meter = lab.keep(Stub(lambda request: (200, "node_hwmon_power_watt 5\n")))
    config = {**quick_settings(downAfter="1m"), "scrape": {"timeout": "30s",
                                                           "targets": [{"url": meter.url, "node": "frugal"}]}}
    controller = Controller(lab, manifests=[fleet(FRUGAL, SPARE), job()], config=config, under=false_clock)
    before = controller.wait_until_on("frugal")

    lab.write("next", f"{days:+}d").rename(offset)
    assert controller.wait_for_log("the clock jumped")[0]["seconds"] == pytest.approx(days * 86400, abs=60)
    controller.wait_rounds(3)
    assert controller.placement() == before
    assert not controller.status()["blind"]
    # Less than an hour at full load.
    assert controller.metrics()['wattshed_node_energy_joules_total{node="frugal",source="measured"}'] < 8 * 3600

    controller.must("PUT", "/v1/nodes/frugal/drain")
    assert controller.wait_until_on("spare")["revision"] == before["revision"] + 1
