"""A file as people save and type it gives the clean file's plan, or a message that names the cause."""

import json

import pytest

from support.lab import wattshed
from support.manifests import fleet, job, node

CLEAN = """\
apiVersion: wattshed.dev/v1alpha1
kind: Fleet
metadata: {name: lab}
spec:
  nodes:
    - name: Küche
      cpu: 4
      memory: 4Gi
      power: {watts: [4.5, 8.5]}
    - {name: no, cpu: 4, memory: 4Gi, power: {watts: [4, 9]}}
---
apiVersion: wattshed.dev/v1alpha1
kind: StreamJob
metadata: {name: ads}
spec:
  operators: [{name: read, parallelism: 2, cpu: 2, memory: 1Gi}, {name: count, cpu: 1, memory: 1Gi}]
  streams: [{from: read, to: count, grouping: localOrShuffle}]
"""
SAVED = {
    "byte-order-mark": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "empty-documents": f"---\n# nothing\n---\n{CLEAN}---\n".encode(),
    "quoted-numbers": CLEAN.replace("cpu: 4", 'cpu: "4"').replace("parallelism: 2", "parallelism: '2'").encode(),
    "letter-case": CLEAN.replace("localOrShuffle", "LOCALORSHUFFLE").encode(),
    "merge-key": CLEAN.replace("- name", "- &pi\n      name").replace("cpu: 4, memory: 4Gi", "<<: *pi").encode(),
}


def plan(lab, content, status=0):
    path = lab.path("input.yaml")
    path.write_bytes(content)
    return wattshed("plan", "-f", path, "--strategy", "powerstorm", "-o", "json", status=status)


@pytest.mark.parametrize("how", SAVED)
def test_it_gives_the_clean_files_plan(lab, how):
    clean = json.loads(plan(lab, CLEAN.encode()).stdout)
    assert sorted(clean["placements"][0]["assignments"]["read"]) == ["Küche", "no"]
    assert json.loads(plan(lab, SAVED[how]).stdout) == clean


@pytest.mark.parametrize("clean, typed, message", [
    ("4Gi\n", "512m\n", "did you mean 512Mi?"),
    ("4Gi\n", "4GB\n", "did you mean 4Gi?"),
    ("cpu: 4\n", "cpu: 1,5\n", "decimals take a point"),
    ("cpu: 4,", "cpu: 1,5,", "decimals take a point"),
    ("cpu: 4\n", "cpu: 4\n      cpu: 8\n", "given twice"),
    ("  nodes:", "\tnodes:", "not tabs"),
    ("Küche", "x" * 254, "1 to 253 bytes"),
])
def test_a_doubtful_value_is_refused(lab, clean, typed, message):
    assert message in plan(lab, CLEAN.replace(clean, typed).encode(), status=2).stderr


def test_decimal_commas_in_a_curve_get_a_warning(lab):
    assert "decimals take a point" in plan(lab, CLEAN.replace("4.5, 8.5", "4,5, 8,5").encode()).stderr


@pytest.mark.parametrize("items, message", [
    (lambda: [fleet(*(node(f"n{i}") for i in range(20_001)))], "at most 20000 nodes"),
    (lambda: [job(counters=100_000)], "at most 100000 tasks"),
    (lambda: [job(f"j{i}", counters=99_999) for i in range(11)], "at most 1000000 tasks"),
], ids=["nodes", "tasks", "all-tasks"])
def test_what_is_past_a_limit_is_refused(lab, items, message):
    assert message in plan(lab, json.dumps(items()).encode(), status=2).stderr
