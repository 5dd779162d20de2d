"""The five broadcast strategies on generated networks of 1,000 queries and 1,000 clients."""
from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import Any

STRATEGIES = ("server-ops", "data-min-cut", "power-min-cut", "bose", "optimize")


def timed_plan(program: Path, case: Path, *flags: str) -> dict[str, Any]:
    """With the `seconds` of the whole process: reading, cutting and printing."""
    started = time.perf_counter()
    printed = subprocess.run([program, "plan", "-f", case, "-o", "json", *flags], capture_output=True, check=True)
    return {"seconds": time.perf_counter() - started, **json.loads(printed.stdout)}


def print_rows(program: Path, cases: list[Path], organization: str) -> None:
    baseline: list[float] = []
    for strategy in STRATEGIES:
        plans = [timed_plan(program, case, "--strategy", strategy, "--organization", organization) for case in cases]
        joules = [plan["joules"] for plan in plans]
        baseline = baseline or joules
        change = mean(ours / theirs - 1 for ours, theirs in zip(joules, baseline, strict=True))
        print(f"| {organization} | {strategy} | {mean(joules):.1f} | {change:+.1%} "
              f"| {mean(plan['processingJoules'] for plan in plans):.1f} "
              f"| {mean(plan['broadcastBytes'] for plan in plans) / 1e6:.2f} "
              f"| {mean(plan['meanResponseSeconds'] for plan in plans) * 1000:.0f} "
              f"| {mean(plan['worstResponseSeconds'] for plan in plans) * 1000:.0f} "
              f"| {sum('flags' in plan for plan in plans)} | {max(plan['seconds'] for plan in plans):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--sources", type=int, default=100)
    arguments = parser.parse_args()
    print("| Broadcast | Strategy | Joules | Against server-ops | Of them processing | MB | Mean response, ms "
          "| Worst, ms | Flagged | Slowest run, s |")
    print("|---|---|" + "--:|" * 8)
    with tempfile.TemporaryDirectory() as folder:
        cases = [Path(folder) / f"{seed}.json" for seed in range(1, arguments.seeds + 1)]
        for case in cases:
            case.write_bytes(subprocess.check_output([
                arguments.program, "generate", "--queries=1000", "--clients=1000", f"--sources={arguments.sources}",
                f"--seed={case.stem}", "--output=json"]))
        for organization in ("sorted", "indexed"):
            print_rows(arguments.program, cases, organization)


if __name__ == "__main__":
    main()
