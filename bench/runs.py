"""One run of one method on one case."""
from __future__ import annotations

import importlib
import json
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import exact
from cases import Document


@dataclass(frozen=True)
class Run:
    """`plan` is what `wattshed plan -o json` printed, or None if not every job was placed in time."""
    plan: Document | None
    seconds: float
    peak_megabytes: float = 0
    proven: bool = False


def read_manifests(path: Path) -> list[Document]:
    text = path.read_text()
    documents = [json.loads(text)] if path.suffix == ".json" else importlib.import_module("yaml").safe_load_all(text)
    return [item for document in documents if document for item in document.get("items", [document])]


def run_plan(program: Path, case: Path, *flags: str) -> Run:
    """Times the whole process: reading, placing, checking and printing."""
    with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as usage:
        started = time.perf_counter()
        # Through GNU time, since a child of this interpreter would inherit its peak memory.
        process = subprocess.run(["/usr/bin/time", "--quiet", "--format=%M", "--output", usage.name,
                                  program, "plan", "-f", case, "-o", "json", *flags],
                                 stdout=output, stderr=subprocess.PIPE, text=True, check=False)
        seconds = time.perf_counter() - started
        if process.returncode not in (0, 3):
            raise RuntimeError(f"{case}: {process.stderr}")
        output.seek(0)
        return Run(json.load(output) if process.returncode == 0 else None, seconds, int(usage.read()) * 1024 / 1e6)


def run_exact(program: Path, case: Path, optimized: Document, seconds: float) -> Run | None:
    """Under the latency bounds of the `optimized` plan. None if the solver's model does not cover the case."""
    bounds = {placement["job"]: placement.get("latencyBoundMs") for placement in optimized["placements"]}
    try:
        solved = exact.solve(read_manifests(case), bounds, seconds)
    except exact.NotCovered as features:
        print(f"{case.name}: the exact model leaves out {features}")
        return None
    if not solved.assignments:
        return Run(None, solved.seconds)
    # The program's own checker judges the solver's plan: a valid one needs no move.
    with tempfile.NamedTemporaryFile("w", suffix=".json") as plan:
        json.dump({"placements": [placement | {"assignments": solved.assignments[placement["job"]]}
                                  for placement in optimized["placements"]]}, plan)
        plan.flush()
        checked = run_plan(program, case, "--from", plan.name, "--max-moves", "0").plan
    if not checked or checked["change"]["moves"] or checked["watts"] > solved.watts + 0.01:
        raise RuntimeError(f"{case}: the checker disagrees with the solver's plan")
    return Run(checked, solved.seconds, proven=solved.proven)
