#!/usr/bin/env python3
"""Measures the watts and time of `optimize` beside the greedy strategies and an exact solver.

The gap of a plan is (watts - best) / (best - empty), so that idle power cannot flatter it. `best` is the least that any
plan of this run draws within the latency bounds, or `bestWatts` in a JSON file CASE.ref if that is less.
"""
from __future__ import annotations

import argparse
import json
import os
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import mean

import cases
import plot
from runs import Run, read_manifests, run_exact, run_plan

GREEDY = ("round-robin", "r-storm", "powerstorm")


@dataclass(frozen=True)
class Group:
    most_nodes: int
    generated: int
    budgets: tuple[str, ...]
    seeds: int
    exact_seconds: float
    greedy: tuple[str, ...] = GREEDY
    # PowerStorm places few of the huge cases in full, and takes seconds to fail on each.
    first_seed: int = 1


GROUPS = {"small": Group(20, 12, ("2ms", "10ms", "30ms", "100ms"), 3, 10),
          "medium": Group(100, 4, ("10ms", "30ms", "100ms", "300ms", "1s"), 2, 15),
          "large": Group(2000, 2, ("200ms", "500ms", "1s", "2s"), 1, 0),
          "huge": Group(sys.maxsize, 1, ("20s",), 1, 0, ("powerstorm",), first_seed=93)}


@dataclass
class Case:
    path: Path
    runs: dict[str, list[Run]] = field(default_factory=lambda: defaultdict(list))

    def optimized(self) -> list[cases.Document]:
        return [run.plan for method, runs in self.runs.items() if method not in GREEDY for run in runs if run.plan]

    def in_time(self, plan: cases.Document) -> bool:
        return all(ours["latencyMs"] <= bounded.get("latencyBoundMs", ours["latencyMs"]) + 1e-3
                   for ours, bounded in zip(plan["placements"], self.optimized()[0]["placements"]))

    def gap(self, watts: float) -> float:
        best = min(plan["watts"] for plan in self.optimized())
        if self.path.with_suffix(".ref").exists():
            best = min(best, json.loads(self.path.with_suffix(".ref").read_text())["bestWatts"])
        return float((watts - best) / max(best - self.optimized()[0]["emptyWatts"], 1e-9))


def generate(program: Path, folder: Path) -> list[Path]:
    """The first cases of each size that PowerStorm can place, with its latency as each job's maxLatencyMs."""
    folder.mkdir(parents=True, exist_ok=True)
    paths: list[Path] = []
    for name, group in GROUPS.items():
        seeds = count(group.first_seed)
        for index in range(group.generated):
            path, plan = folder / f"{name}-{index:02}.json", None
            while not plan:
                case = cases.draw_case(cases.SIZES[name], next(seeds))
                path.write_text(json.dumps(case))
                plan = run_plan(program, path, "--strategy", "powerstorm").plan
            for job, placement in zip(case["items"][1:], plan["placements"]):
                job["spec"]["maxLatencyMs"] = round(placement["latencyMs"] + 0.001, 4)
            path.write_text(json.dumps(case))
            paths.append(path)
    return paths


def by_group(paths: list[Path]) -> dict[str, list[Case]]:
    groups: dict[str, list[Case]] = {name: [] for name in GROUPS}
    for path in paths:
        for manifest in read_manifests(path):
            if manifest.get("kind") == "Fleet":
                nodes = len(manifest["spec"]["nodes"])
                groups[next(name for name in GROUPS if nodes <= GROUPS[name].most_nodes)].append(Case(path))
    return groups


def measure(program: Path, group: Group, members: list[Case]) -> list[Case]:
    """Returns the cases that have a plan."""
    for case in members:
        for strategy in group.greedy:
            case.runs[strategy].append(run_plan(program, case.path, "--strategy", strategy))
        for budget in group.budgets:
            case.runs[f"optimize, {budget}"] = [run_plan(program, case.path, "--budget", budget, "--seed", str(seed))
                                                for seed in range(group.seeds)]
        if not case.optimized():
            print(f"{case.path}: left out, since optimize finds no plan")
    placed = [case for case in members if case.optimized()]
    if group.exact_seconds:
        with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            solving = [pool.submit(run_exact, program, case.path, case.optimized()[0], group.exact_seconds)
                       for case in placed]
        for case, future in zip(placed, solving):
            if run := future.result():
                case.runs[f"HiGHS, {group.exact_seconds:g}s"].append(run)
    return placed


def summarize(group: str, method: str, members: list[Case]) -> tuple[list[str], plot.Point | None]:
    runs = [(case, run) for case in members for run in case.runs.get(method, [])]
    plans = [(case, run.plan) for case, run in runs if run.plan]
    gaps = [case.gap(plan["watts"]) for case, plan in plans]
    seconds = mean(run.seconds for _, run in runs)
    label = method + (f" ({sum(run.proven for _, run in runs)} proven)" if method.startswith("HiGHS") else "")
    row = [group, label, f"{sum(case.in_time(plan) for case, plan in plans)} of {len(runs)}"]
    row += [f"{mean(gaps):.2%}", f"{max(gaps):.2%}", str(sum(gap < 0.001 for gap in gaps))] if gaps else ["-"] * 3
    bounds = [-case.gap(plan["lowerBoundWatts"]) for case, plan in plans if method.startswith("optimize")]
    peak = max(run.peak_megabytes for _, run in runs)
    row += [f"{mean(bounds):.2%}" if bounds else "-", f"{1000 * seconds:,.0f} ms", f"{peak:.0f} MB" if peak else "-"]
    return row, (seconds, mean(gaps)) if gaps else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="folder for the table, the plot and generated cases")
    parser.add_argument("--cases", type=Path, help="folder of cases to use instead, one to a JSON or YAML file")
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    if arguments.cases:
        paths = sorted(path for path in arguments.cases.glob("*") if path.suffix in (".json", ".yaml", ".yml"))
    else:
        paths = generate(program, arguments.out / "cases")
    groups = by_group(paths)
    if not any(groups.values()):
        parser.error(f"no JSON or YAML file in {arguments.cases} has a Fleet")

    rows = [["Cases", "Method", "Plans within bounds", "Mean gap", "Worst gap", "Gaps under 0.1%",
             "Bound below best", "Mean time", "Peak memory"], ["---"] * 9]
    points: dict[str, dict[str, list[plot.Point]]] = defaultdict(lambda: defaultdict(list))
    for name, members in groups.items():
        print(f"Measuring {len(members)} {name} cases", file=sys.stderr)
        placed = measure(program, GROUPS[name], members)
        for method in dict.fromkeys(method for case in placed for method in case.runs):
            row, point = summarize(f"{len(placed)} {name}", method, placed)
            rows.append(row)
            family = method.split(",")[0]
            if point and family in ("optimize", "powerstorm", "HiGHS") and len(GROUPS[name].budgets) > 1:
                points[name][family].append(point)
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "quality.md").write_text(table)
    (arguments.out / "gap-against-time.svg").write_text(plot.draw(points))
    print(f"{table}\nWatts are modelled. The table and a plot are in {arguments.out}.")


if __name__ == "__main__":
    main()
