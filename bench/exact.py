"""The placement problem as a mixed-integer program, for HiGHS: what `optimize` is measured against.

Tasks of one operator are counted per node. A node picks at most one straight piece of its power curve. Latency takes
two times per operator and node: when its input has arrived there, and when its output from every host could be there.
It covers acyclic jobs whose streams join all pairs of tasks, and nodes with curves of their own.
"""
from __future__ import annotations

import importlib
import re
import time
from collections import defaultdict
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from cases import Document

# By name, so that the type checker does not need the package.
highspy = importlib.import_module("highspy")

UNITS = {"": 1.0, "m": 1e-3} | {prefix: 1000.0 ** power for power, prefix in enumerate("kMGT", 1)} | {
    prefix + "i": 1024.0 ** power for power, prefix in enumerate("KMGT", 1)}


class NotCovered(Exception):
    """The case uses a feature that this model leaves out."""


@dataclass(frozen=True)
class Solved:
    """`assignments` is by job, then operator, and empty if no plan was found."""
    assignments: dict[str, dict[str, list[str]]]
    watts: float
    proven: bool
    seconds: float


def amount(quantity: object) -> float:
    parts = re.fullmatch(r"(.*?)([A-Za-z]*)", str(quantity))
    assert parts
    return float(parts[1]) * UNITS[parts[2]]


def gibibytes(quantity: object) -> float:
    return amount(quantity) / UNITS["Gi"]


class Program:
    def __init__(self, fleet: Document):
        self.highs = highspy.Highs()
        self.highs.silent()
        self.fleet = fleet
        self.nodes = {node["name"]: node for node in fleet["nodes"]}
        if any("latencyMs" not in link for link in fleet.get("links", [])):
            raise NotCovered("unreachable links")
        self.links = {tuple(sorted(link["between"])): link["latencyMs"] for link in fleet.get("links", [])}
        self.counts: dict[tuple[str, str, str], Any] = {}
        self.tenants: dict[str, list[tuple[Any, Document]]] = defaultdict(list)

    def latency_ms(self, start: str, end: str) -> float:
        def declared(*pairs: tuple[str, str]) -> list[float]:
            return [self.links[key] for key in (tuple(sorted(pair)) for pair in pairs) if key in self.links]

        if start == end:
            return 0
        start_zone, end_zone = (self.nodes[name].get("zone", "") if name in self.nodes else name
                                for name in (start, end))
        return max(declared((start, end)) or declared((start, end_zone), (start_zone, end))
                   or declared((start_zone, end_zone))
                   or [self.fleet.get("defaultLatencyMs", max(self.links.values(), default=0))])

    def add_operator(self, job: str, operator: Document) -> dict[str, Any]:
        """Returns, by node, whether it hosts the operator."""
        tasks = operator.get("parallelism", 1)
        most = min(tasks, operator.get("maxPerNode", tasks))
        hosts = {}
        for name, node in self.nodes.items():
            if node.get("cordoned") or any(node.get("labels", {}).get(label) != value
                                           for label, value in operator.get("nodeSelector", {}).items()):
                continue
            count = self.counts[job, operator["name"], name] = self.highs.addIntegral(0, most)
            hosts[name] = self.highs.addBinary()
            self.highs.addConstr(count <= most * hosts[name])
            self.tenants[name].append((count, operator))
        self.highs.addConstr(self.highs.qsum(self.counts[job, operator["name"], name] for name in hosts) == tasks)
        return hosts

    def add_job(self, name: str, job: Document, bound_ms: float | None) -> None:
        streams = job.get("streams", [])
        if job.get("engine") or any(operator.get("system") for operator in job["operators"]) or any(
                stream.get("grouping") in ("forward", "global") for stream in streams):
            raise NotCovered("engines, system operators, and forward or global streams")
        graph: TopologicalSorter[str] = TopologicalSorter()
        for stream in streams:
            graph.add(stream["to"], stream["from"])
        try:
            graph.prepare()
        except CycleError as error:
            raise NotCovered("cycles") from error
        hosts = {operator["name"]: self.add_operator(name, operator) for operator in job["operators"]}
        if bound_ms is not None:
            self.bound_latency(job, hosts, bound_ms)

    def bound_latency(self, job: Document, hosts: dict[str, dict[str, Any]], bound_ms: float) -> None:
        add = self.highs.addConstr
        arrived = {op: {node: self.highs.addVariable(0, bound_ms) for node in hosts[op]} for op in hosts}
        for operator in job["operators"]:
            op = operator["name"]
            for node in hosts[op] if "origin" in operator else ():
                add(arrived[op][node] >= self.latency_ms(operator["origin"], node) * hosts[op][node])
            children = [stream["to"] for stream in job.get("streams", []) if stream["from"] == op]
            for node in sorted({node for child in children for node in hosts[child]}):
                # Anything over the bound is as bad as this, and smaller constants make a tighter program.
                too_late = bound_ms + 1
                hops = {sender: min(self.latency_ms(sender, node), too_late) for sender in hosts[op]}
                latest = bound_ms + max(hops.values(), default=0)
                heard = self.highs.addVariable(0, latest)
                for sender, hop in hops.items():
                    # A node that is no host can have an arrival time of 0.
                    add(heard >= arrived[op][sender] + hop * hosts[op][sender])
                for child in children:
                    if node in hosts[child]:
                        add(arrived[child][node] >= heard - latest * (1 - hosts[child][node]))

    def node_watts(self, name: str) -> Any:
        node = self.nodes[name]
        if "watts" not in node.get("power", {}):
            raise NotCovered("device profiles and power rules")
        curve, cores, speed = node["power"]["watts"], amount(node["cpu"]), node.get("speed", 1)
        background = node.get("background", {})
        lowest, highest = amount(background.get("cpu", 0)) / cores, self.fleet.get("maxUtilization", 0.8)
        steps = len(curve) - 1

        def watts_at(utilization: float) -> float:
            step = min(int(utilization * steps), steps - 1)
            return float(curve[step] + min(utilization * steps - step, 1) * (curve[step + 1] - curve[step]))

        empty = node["power"].get("standbyWatts", watts_at(lowest))
        watts, load, awake = self.highs.expr() + empty, self.highs.expr(), self.highs.expr()
        for step in range(steps):
            start, end = max(step / steps, lowest), min((step + 1) / steps, highest)
            if end - start > 1e-9:
                chosen, beyond = self.highs.addBinary(), self.highs.addVariable(0, end - start)
                self.highs.addConstr(beyond <= (end - start) * chosen)
                watts += (watts_at(start) - empty) * chosen + (curve[step + 1] - curve[step]) * steps * beyond
                load += cores * speed * ((start - lowest) * chosen + beyond)
                awake += chosen
        tenants = self.tenants[name]
        memory = gibibytes(node["memory"]) - gibibytes(background.get("memory", 0))
        self.highs.addConstr(awake <= 1)
        self.highs.addConstr(self.highs.qsum(amount(op["cpu"]) * count for count, op in tenants) == load)
        needed = self.highs.qsum(gibibytes(op["memory"]) * count for count, op in tenants)
        self.highs.addConstr(needed <= memory * awake)
        for count, op in tenants:
            self.highs.addConstr(count <= op.get("parallelism", 1) * awake)
        return watts


def solve(manifests: list[Document], bounds_ms: dict[str, float | None], seconds: float) -> Solved:
    """On one thread. Building the program is not counted in its time."""
    program = Program(next(item["spec"] for item in manifests if item["kind"] == "Fleet"))
    for item in manifests:
        if item["kind"] == "StreamJob":
            program.add_job(item["metadata"]["name"], item["spec"], bounds_ms.get(item["metadata"]["name"]))
    highs = program.highs
    objective = highs.qsum(program.node_watts(name) for name in program.nodes)
    highs.setOptionValue("time_limit", float(seconds))
    highs.setOptionValue("threads", 1)
    highs.setOptionValue("mip_rel_gap", 1e-6)
    started = time.perf_counter()
    highs.minimize(objective)
    elapsed = time.perf_counter() - started

    assignments: dict[str, dict[str, list[str]]] = {}
    if highs.getInfo().primal_solution_status == highspy.kSolutionStatusFeasible:
        values = highs.getSolution().col_value
        for (job, op, node), count in program.counts.items():
            assignments.setdefault(job, {}).setdefault(op, []).extend([node] * round(values[count.index]))
    proven = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return Solved(assignments, highs.getObjectiveValue(), proven, elapsed)
