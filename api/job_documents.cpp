#include "api/job_documents.h"

#include "api/node_documents.h"
#include "controller/damping.h"
#include "model/job_manifest.h"

namespace wattshed {
namespace {

std::optional<double> boundOf(const Placement& placement) {
  return placement.latencyBoundMs == kUnreachable ? std::nullopt : placement.latencyBoundMs;
}

Value writeDemand(const JobView& job) {
  Value operators = Value::map();
  for (std::size_t op = 0; op < job.demand.operators.size(); ++op) {
    const OperatorDemand& demand = job.demand.operators[op];
    if (!demand.learned) continue;
    operators.set(job.spec().operators[op].name,
                  Value::map({{"cpu", rounded(demand.expectedCpu)},
                              {"sizedCpu", rounded(demand.plannedCpu * (1 + job.policy.headroom))},
                              {"cpuSecondsPerTuple", rounded(demand.cpuSecondsPerTuple, 9)},
                              {"selectivity", rounded(demand.selectivity)}}));
  }
  return operators;
}

void addObserved(Value& status, const JobView& job, const JobMemory& memory, const View& view, const Checker& checker,
                 Instant now) {
  if (const auto latencyMs = currentLatencyMs(job, checker)) {
    status.set("latencyMs", rounded(*latencyMs));
    if (isOverBound(*job.placement(), *latencyMs)) status.set("missesLatencyBound", true);
  }
  Value readings = Value::map();
  setReading(readings, "throughput", job.readings.throughput, now);
  setReading(readings, "offeredLoad", job.readings.offeredLoad, now);
  setReading(readings, "backpressure", job.readings.backpressure, now);
  setReading(readings, "lag", job.readings.lag, now);
  status.set("readings", std::move(readings));
  status.setIfAny("rejectedReadings", job.readings.rejected);
  status.setIfAny("learnedDemand", writeDemand(job));
  if (job.running || job.runningRevision) {
    Value running =
        Value::map({{"revision", job.runningRevision}, {"asPlaced", job.runsAsPlaced()}, {"drifted", memory.drifted}});
    if (job.running && !job.runsAsPlaced()) running.set("assignments", *job.running);
    status.set("running", std::move(running));
  }
  status.set("heldBecause", holdReason(job, memory, Urgency::Saving, view.now));
  if (job.policy.advisory) status.set("advisory", true);
}

}  // namespace

std::string problemOf(const JobRecord& record, const View& view) {
  const auto memory = view.memory.jobs.find(record.job.id());
  if (memory == view.memory.jobs.end() || !memory->second.seen || memory->second.seen->job.spec != record.job.spec) {
    return "";
  }
  return memory->second.problem;
}

std::optional<double> currentLatencyMs(const JobView& job, const Checker& checker) {
  if (job.placement() == nullptr) return std::nullopt;
  const double latencyMs = checker.checkAlone({&job.placement()->spec, &job.placement()->assignments()}).latencyMs;
  return latencyMs == kUnreachable ? std::nullopt : std::optional(latencyMs);
}

bool isOverBound(const Placement& placement, double latencyMs) {
  // The stored latency is rounded.
  return latencyMs > placement.latencyBoundMs.value_or(kUnreachable) + 1e-3;
}

Value writePlacement(const JobRecord& record, const View& view) {
  const Placement& placement = *record.placement;
  Value out = Value::map({{"job", record.job.metadata.name},
                          {"namespace", record.job.namespaceName()},
                          {"revision", placement.revision},
                          {"mode", nameOf(placement.arrangement.mode)},
                          {"reason", placement.reason},
                          {"decidedAt", timestampText(placement.decidedAt)},
                          {"latencyMs", placement.latencyMs},
                          {"latencyBoundMs", rounded(boundOf(placement))}});
  if (isOverBound(placement, placement.latencyMs)) out.set("missesLatencyBound", true);
  if (!record.placedAsSpecified()) out.set("outdated", true);
  out.setIfAny("problem", problemOf(record, view));
  out.set("assignments", writeAssignments(placement.spec, placement.assignments()));
  return out;
}

Value writeJobWithStatus(const JobRecord& record, const View& view, const Checker& checker, Instant now) {
  const std::string problem = problemOf(record, view);
  const char* withoutProblem = record.placedAsSpecified() ? "placed" : "pending";
  const char* withProblem = record.placement ? "degraded" : "unplaced";
  Value status =
      Value::map({{"state", problem.empty() ? withoutProblem : withProblem}, {"generation", record.generation}});
  status.setIfAny("problem", problem);
  if (const auto& placement = record.placement) {
    status.set("revision", placement->revision);
    status.set("mode", nameOf(placement->arrangement.mode));
    status.set("latencyBoundMs", rounded(boundOf(*placement)));
  }
  const JobView* job = view.snapshot.job(record.job.id());
  if (const auto memory = view.memory.jobs.find(record.job.id()); job != nullptr && memory != view.memory.jobs.end()) {
    addObserved(status, *job, memory->second, view, checker, now);
  }
  Value out = writeJob(record.job);
  out.set("status", std::move(status));
  return out;
}

}  // namespace wattshed
