#include "controller/damping.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "controller/job_health.h"

namespace wattshed {
namespace {

constexpr double kHour = 3600;
constexpr double kDay = 24 * kHour;
constexpr double kMovesThatDoubleTheHurdle = 4;
constexpr double kRoutineReluctance = 1.5;
constexpr double kSetbackLifetime = kDay;
constexpr std::size_t kSetbacksKept = 8;
/// After a move is undone, no saving is sought for this long; twice as long after the next.
constexpr double kPauseAfterSetback = kHour / 2;
/// At this share of the load that it failed under, a placement may be tried again.
constexpr double kLighterLoad = 0.8;
constexpr int kMaxRelapses = 6;

/// A time in the future means that the clock has been set back, and then counts as long ago.
bool isWithin(double time, double seconds, Now now) {
  return now.unixSeconds - time < seconds && time - now.unixSeconds < seconds;
}

std::optional<std::string> budgetReason(const JobView& job, Urgency urgency, Now now) {
  const auto moves =
      std::ranges::count_if(job.placement()->history.movedAt, [&](double time) { return isWithin(time, kHour, now); });
  // The last move of the hour is kept for undoing one.
  const int most = job.policy.maxMovesPerHour;
  if (moves < (urgency == Urgency::Saving ? std::max(1, most - 1) : most)) return std::nullopt;
  return fmt::format("it has used its moves for the hour (maxMovesPerHour is {})", most);
}

Setback setbackOf(const JobView& job, const Placement& undone, const Assignments& restored, Now now) {
  Setback setback{tasksPerNode(undone.assignments()), undone.history.loadBefore, now.unixSeconds};
  if (!job.readings.offeredLoad) {
    setback.load.reset();  // Throughput alone falls with the fault, and is no measure of the input.
  }
  const auto gained = tasksPerNode(tasksLeftBehind(undone.assignments(), restored));
  std::erase_if(setback.tasksPerNode, [&](const auto& entry) { return !gained.contains(entry.first); });
  return setback;
}

}  // namespace

std::optional<std::string> holdReason(const JobView& job, const JobMemory& memory, Urgency urgency, Now now) {
  if (urgency == Urgency::Evacuation || job.placement() == nullptr) return std::nullopt;
  if (job.policy.paused) return "it is paused";
  if (urgency == Urgency::Ordered) return std::nullopt;
  const auto frozen = [&](const FreezeWindow& window) { return window.contains(now.unixSeconds); };
  if (std::ranges::any_of(job.policy.freezeWindows, frozen)) return "it is in a freeze window";
  if (memory.drifted && (urgency == Urgency::Saving || now.at < memory.backOffUntil)) {
    return "its engine has not applied the last revision";
  }
  if (isSettling(job, memory, now.at)) return "it is settling after its last move";
  if (auto reason = budgetReason(job, urgency, now)) return reason;
  if (urgency == Urgency::Relief) return std::nullopt;

  if (memory.fallingShort.running()) return "it is not keeping up with its input";
  if (now.at < memory.trialEndsAt) return "the meters are learning what its last move costs";
  const std::vector<Setback>& setbacks = job.placement()->history.setbacks;
  if (!setbacks.empty() &&
      isWithin(setbacks.back().at, std::ldexp(kPauseAfterSetback, static_cast<int>(setbacks.size()) - 1), now)) {
    return "its last move had to be undone";
  }
  return std::nullopt;
}

bool repeatsSetback(const JobView& job, const Assignments& candidate, Now now) {
  if (job.placement() == nullptr || job.placement()->history.setbacks.empty()) return false;
  const auto proposed = tasksPerNode(candidate);
  const auto gained = tasksPerNode(tasksLeftBehind(candidate, job.placement()->assignments()));
  return std::ranges::any_of(job.placement()->history.setbacks, [&](const Setback& setback) {
    const bool lighter = setback.load && job.demand.load && *job.demand.load < kLighterLoad * *setback.load;
    return !lighter && isWithin(setback.at, kSetbackLifetime, now) &&
           std::ranges::any_of(setback.tasksPerNode, [&](const auto& entry) {
             return gained.contains(entry.first) && proposed.at(entry.first) >= entry.second;
           });
  });
}

double reluctance(const JobView& job, const JobMemory& memory, Trigger trigger, Now now) {
  if (now.at - memory.placedAt < Seconds(kHour) || trigger == Trigger::Calibration) return 1;
  const auto moves =
      std::ranges::count_if(job.placement()->history.movedAt, [&](double time) { return isWithin(time, kDay, now); });
  return (1 + static_cast<double>(moves) / kMovesThatDoubleTheHurdle) *
         (trigger == Trigger::Period ? kRoutineReluctance : 1);
}

Seconds recoveryWindow(const JobView& job) {
  return job.policy.recoveryWindow * std::ldexp(1, job.placement()->history.relapses);
}

MoveHistory historyAfter(const JobView& job, const Placement& current, const Step& step, Now now) {
  const Trigger trigger = step.cause.trigger;
  MoveHistory history = current.history;
  std::erase_if(history.movedAt, [&](double time) { return !isWithin(time, kDay, now); });
  std::erase_if(history.setbacks, [&](const Setback& setback) { return !isWithin(setback.at, kSetbackLifetime, now); });
  if (trigger == Trigger::JobChanged) return {.movedAt = history.movedAt};

  if (current.arrangement.mode != step.arrangement.mode) {
    if (step.arrangement.mode == Mode::Energy) {
      history.recoveredAt = now.unixSeconds;
    } else {
      const bool relapse = history.recoveredAt && isWithin(*history.recoveredAt, kHour, now);
      history.relapses = relapse ? std::min(history.relapses + 1, kMaxRelapses) : 0;
    }
  }
  const bool starved = trigger == Trigger::ThroughputLow && job.readings.throughput;
  history.starvedThroughput = starved ? std::optional(job.readings.throughput->value) : std::nullopt;
  history.wayBack.reset();
  history.loadBefore = job.demand.load;
  if (step.arrangement.assignments == current.assignments() || step.forced) return history;

  history.movedAt.push_back(now.unixSeconds);
  if (trigger == Trigger::Rollback) {
    history.setbacks.push_back(setbackOf(job, current, step.arrangement.assignments, now));
    if (history.setbacks.size() > kSetbacksKept) history.setbacks.erase(history.setbacks.begin());
  } else if (trigger != Trigger::Overload) {
    history.wayBack = current.arrangement;
  }
  return history;
}

}  // namespace wattshed
