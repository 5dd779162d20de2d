"""`simulate`, on an hour in which the load triples."""

import json

import pytest

from support.controller import table
from support.lab import wattshed
from support.manifests import API_VERSION, PAPER_2A


@pytest.fixture
def simulate(lab):
    spec = {"duration": "1h", "noise": 0.05, "peakFill": 0.7, "peakThroughput": 1000, "minThroughput": 300,
            "load": {"share": 0.33, "spikes": [{"at": "40m", "for": "20m", "factor": 3}]}}
    scenario = lab.write("scenario.yaml", {"apiVersion": API_VERSION, "kind": "Scenario", "metadata": {"name": "hour"},
                                           "spec": spec})
    return lambda *flags, **options: wattshed("simulate", "-f", PAPER_2A, "--scenario", scenario, *flags, **options)


def test_it_prints_each_policy_and_says_that_it_is_emulated(simulate):
    printed = simulate().stdout
    rows = {row["POLICY"]: row for row in table(printed)}
    assert list(rows) == ["clairvoyant", "wattshed", "paper", "round-robin"]
    assert all(0 < float(row["ABOVE EMPTY"]) < float(row["KWH"]) for row in rows.values())
    assert int(rows["wattshed"]["MOVES"]) > 0
    assert "Emulated" in printed


def test_the_seed_alone_decides_the_result(simulate):
    def results(seed):
        return json.loads(simulate("--policy", "wattshed", "--seed", seed, "-o", "json").stdout)["results"]

    assert results(1) == results(1) != results(2)


def test_an_unknown_policy_exits_2(simulate):
    assert "round-robin" in simulate("--policy", "roundrobin", status=2).stderr
