#include "controller/job_health.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace wattshed {
namespace {

/// Throughput and offered load are sampled apart, and differ by noise. With no backpressure it takes a wider gap.
constexpr double kServedShare = 0.9;
constexpr double kServedShareWithoutPressure = 0.7;
constexpr int kMaxDoublings = 6;

void trackPlacement(const JobView& job, JobMemory& memory, Now now) {
  const std::shared_ptr<const JobRecord> before = std::exchange(memory.seen, job.record);
  const Placement* placement = job.placement();
  if (placement == nullptr || before == job.record) return;
  if (!before) {
    // The controller has restarted.
    memory.placedAt = now.at - Seconds(std::max(0.0, now.unixSeconds - placement->decidedAt));
    if (!placement->history.movedAt.empty()) memory.movedAt = memory.placedAt;
  } else if (!before->placement) {
    memory.placedAt = now.at;
    if (job.running) memory.movedAt = now.at;
  } else if (before->placement->assignments() != placement->assignments()) {
    memory.movedAt = now.at;
    if (memory.drifted) {
      memory.backOffUntil =
          now.at + job.policy.recoveryWindow * std::ldexp(1, std::min(++memory.driftCount, kMaxDoublings));
    }
  }
}

void trackApplication(const JobView& job, JobMemory& memory, const ControlSettings& settings, Now now,
                      std::vector<Decision>& notes) {
  const bool applied = job.runsAsPlaced();
  if (applied && memory.notApplied.running() && memory.movedAt) memory.movedAt = now.at;
  memory.notApplied.update(!applied, now.at);
  const bool drifted = memory.notApplied.lasted(settings.applyTimeout, now.at);
  if (std::exchange(memory.drifted, drifted) == drifted) return;
  memory.driftCount = 0;
  memory.backOffUntil = drifted ? now.at + job.policy.recoveryWindow : now.at;
  const std::int64_t revision = job.placement()->revision;
  notes.push_back(
      {Trigger::NotApplied, Action::Noted, job.id,
       drifted ? fmt::format(
                     "the engine has not applied revision {} after {}; no saving is claimed for it, and none is sought",
                     revision, formatDuration(settings.applyTimeout))
               : fmt::format("the engine now runs revision {}", revision),
       revision});
}

}  // namespace

ThroughputVerdict judgeThroughput(const JobView& job, bool lagGrows) {
  const JobReadings& seen = job.readings;
  if (!seen.throughput) return {};
  const double throughput = seen.throughput->value;
  const double least = job.spec().minThroughput.value_or(0);
  std::optional<bool> pressed;
  if (seen.lag) pressed = lagGrows;
  if (seen.backpressure) pressed = pressed.value_or(false) || seen.backpressure->value > 0;

  ThroughputVerdict verdict;
  if (seen.offeredLoad) {
    verdict.fallsShort =
        throughput < seen.offeredLoad->value * (pressed.value_or(true) ? kServedShare : kServedShareWithoutPressure);
  } else {
    verdict.fallsShort = pressed.value_or(throughput < least);
  }
  verdict.inBreach = verdict.fallsShort && throughput < least;
  const bool inputKnown = seen.offeredLoad || pressed;
  verdict.healthy = inputKnown ? !verdict.fallsShort : throughput >= job.policy.recoveryThreshold * least;
  return verdict;
}

bool isSettling(const JobView& job, const JobMemory& memory, Instant now) {
  if (memory.notApplied.running() && !memory.drifted) return true;
  return memory.movedAt && now - *memory.movedAt < job.policy.settleTime;
}

void trackJob(const JobView& job, JobMemory& memory, const ControlSettings& settings, Now now,
              std::vector<Decision>& notes) {
  trackPlacement(job, memory, now);
  trackApplication(job, memory, settings, now, notes);

  if (const auto& lag = job.readings.lag; lag && lag->value != memory.lag) {
    memory.lagGrows = memory.lag && lag->value > *memory.lag;
    memory.lag = lag->value;
  }
  const auto& throughput = job.readings.throughput;
  const bool startingUp = throughput && throughput->value == 0 && now.at - memory.placedAt < job.policy.settleTime;
  // A reading from before the move is about another placement.
  const bool outdated = throughput && memory.movedAt && throughput->takenAt < *memory.movedAt;
  const bool telling = job.placement() != nullptr && !startingUp && !outdated && !isSettling(job, memory, now.at);
  const ThroughputVerdict verdict = telling ? judgeThroughput(job, memory.lagGrows) : ThroughputVerdict{};
  memory.fallingShort.update(verdict.fallsShort, now.at);
  memory.inBreach.update(verdict.inBreach, now.at);
  memory.healthy.update(verdict.healthy, now.at);
}

}  // namespace wattshed
