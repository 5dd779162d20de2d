"""`demo`, as `make demo` runs it."""

import re
import signal

from support.lab import PROGRAM
from support.web import Client


def start(lab):
    client = Client(lab.port())
    return client, lab.start(PROGRAM, "demo", "--listen", client.address)


def test_it_tells_its_story_and_keeps_serving(lab):
    client, demo = start(lab)
    for mark in ("\n1. ", "\n2. ", "\n3. ", "\n4. ", "Still serving"):
        demo.wait_until(repr(mark), lambda: mark in demo.output())

    preface, placed, death, rise, recovery = re.split(r"^\d\. ", demo.output(), flags=re.MULTILINE)
    assert "EMULATED" in preface and client.url in preface
    victim = death.split()[0]
    assert f"{victim} " in re.search("runs on.*", placed)[0]
    assert victim not in re.search("runs on.*", death)[0]
    assert "under minThroughput" in rise and "more room" in rise
    assert "energy mode" in recovery

    assert client.get("/v1/jobs/yahoo-ads/placement")["revision"] >= 4
    assert demo.stop(signal.SIGINT) == 0


def test_it_can_be_interrupted_in_the_middle(lab):
    _, demo = start(lab)
    demo.wait_until("the story to begin", lambda: "\n1. " in demo.output())
    assert demo.stop(signal.SIGINT) == 0
