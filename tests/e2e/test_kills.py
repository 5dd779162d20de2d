"""SIGKILL at random moments, while clients write and the controller publishes."""

import contextlib
import http.client
import itertools
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from support.controller import Controller
from support.manifests import FRUGAL, SPARE, fleet, job

KILLS = 200
DELETED = None


class Writer:
    """Changes one job again and again, and deletes it now and then. Each change has a number, kept in minThroughput."""

    def __init__(self, controller, name):
        self.controller, self.name, self.path = controller, name, f"/v1/jobs/{name}"
        self.numbers = itertools.count(1)
        self.acknowledged = self.sent = DELETED
        self.writes = self.cut_short = self.revision = 0

    def write_until_killed(self):
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                number = next(self.numbers)
                if number % 7 == 0 and self.acknowledged is not DELETED:
                    self.sent = DELETED
                    self.controller.must("DELETE", self.path)
                else:
                    self.sent = number
                    self.controller.put(job(self.name, cpu=0.1, counters=1 + number % 3, minThroughput=number))
                self.acknowledged = self.sent
                self.writes += 1
                self.check_revision()

    def check_revision(self):
        reply = self.controller.send("GET", self.path + "/placement")
        if reply.status == 200:
            assert reply.json()["revision"] >= self.revision
            self.revision = reply.json()["revision"]

    def check_what_is_stored(self):
        reply = self.controller.send("GET", self.path)
        stored = DELETED if reply.status == 404 else reply.json()["spec"]["minThroughput"]
        # The write that got no answer may have gone either way.
        assert stored in (self.acknowledged, self.sent)
        self.cut_short += stored != self.acknowledged
        self.acknowledged = self.sent = stored
        self.check_revision()


def test_no_acknowledged_write_is_lost_and_no_revision_falls(lab):
    controller = Controller(lab, "--strategy", "powerstorm", "--log-level", "error", manifests=[fleet(FRUGAL, SPARE)])
    writers = [Writer(controller, name) for name in ("a", "b", "c")]
    dice = random.Random(1)
    with ThreadPoolExecutor(len(writers)) as pool:
        for _ in range(KILLS):
            writing = [pool.submit(writer.write_until_killed) for writer in writers]
            time.sleep(dice.uniform(0, 0.1))
            controller.process.stop(signal.SIGKILL)
            for each in writing:
                each.result()
            controller.process.start()
            controller.wait_until_ready()
            for writer in writers:
                writer.check_what_is_stored()

    print(f"{sum(each.writes for each in writers)} acknowledged writes; "
          f"{sum(each.cut_short for each in writers)} were stored but not acknowledged")
    assert all(writer.writes and writer.revision > 1 for writer in writers)
    assert controller.log() == []
