#include "controller/repairs.h"

#include <fmt/format.h>

#include <cmath>

#include "controller/room_search.h"

namespace wattshed {
namespace {

constexpr double kLoadChangeWorthRetrying = 0.15;

std::optional<double> learnedLoad(const JobView& job) {
  return job.demand.anyLearned() ? job.demand.load : std::nullopt;
}

void meet(Agenda& agenda, const Need& need, bool needsApproval) {
  const std::size_t job = need.mover.job;
  if (failedBefore(agenda, job, need.cause.trigger)) return;
  Room room = findRoom(agenda, need);
  if (!room.steps.empty()) {
    agenda.commit(std::move(room.steps), needsApproval);
    return;
  }
  const std::string cause =
      room.obstacle ? room.obstacle->describe() : "room could be made only by stopping another job";
  giveUp(agenda, job, Action::Unplaced, need.cause, cause);
}

/// For tasks on nodes that are up, but must be left.
Cause whyShutOut(const Snapshot& snapshot, const Assignments& assignments) {
  Cause cause;
  for (const auto& [node, tasks] : tasksPerNode(assignments)) {
    if (const auto& battery = snapshot.insight(node).battery; battery && battery->state == BatteryState::Low) {
      return {Trigger::BatteryLow, fmt::format("the battery of {} is at {:.0f}%, and its reserve is {:.0f}%", node,
                                               100 * battery->charge, 100 * battery->reserve)};
    }
    if (snapshot.inventory->drained.contains(node)) cause = {Trigger::NodeDrained, node + " is drained"};
  }
  return cause;
}

void evacuate(Agenda& agenda, std::size_t job) {
  const Board& board = agenda.board;
  if (board.checkAlone(job).faults.empty()) return;
  const Snapshot& snapshot = board.situation().snapshot;
  const JobView& view = board.job(job);
  Need need{.mover = board.asItIs(job), .urgency = Urgency::Evacuation, .repairOnly = true};
  // The board's fleet shows drained nodes, and those with a low battery, as down.
  const JobVerdict real = Checker(*snapshot.fleet).checkAlone({&view.spec(), &board.arrangement(job).assignments});
  if (!real.faults.empty()) {
    need.cause = {Trigger::NodeLost, real.faults.front()};
  } else {
    need.cause = whyShutOut(snapshot, board.arrangement(job).assignments);
    // A battery will not wait for a pause to end.
    if (need.cause.trigger != Trigger::BatteryLow) need.urgency = Urgency::Ordered;
  }
  if (const auto hold = agenda.hold(job, need.urgency)) {
    agenda.note(job, Action::Held, need.cause, *hold);
  } else {
    meet(agenda, need, view.policy.advisory);
  }
}

/// All at once, so that they share the fleet as `wattshed plan` would have them.
void placeNewJobs(Agenda& agenda) {
  const Cause cause{Trigger::JobAdded, "the job is new"};
  Search together;
  for (std::size_t job = 0; job < agenda.board.size(); ++job) {
    const bool waits = agenda.board.job(job).placement() == nullptr && !agenda.isSpokenFor(job);
    if (waits && !failedBefore(agenda, job, cause.trigger)) together.movers.push_back({job});
  }
  if (together.movers.empty()) return;
  SearchResult found = agenda.board.search(together);
  for (Step& step : found.steps) step.cause = cause;
  agenda.commit(std::move(found.steps), false);
  for (std::size_t i = 0; i < together.movers.size(); ++i) {
    if (found.obstacles[i]) meet(agenda, {together.movers[i], cause, Urgency::Ordered}, false);
  }
}

}  // namespace

bool failedBefore(Agenda& agenda, std::size_t job, Trigger trigger) {
  const JobView& view = agenda.board.job(job);
  const auto& failure = agenda.memoryOf(job).failure;
  if (!failure || failure->trigger != trigger || failure->storeVersion != view.record->storeVersion) return false;
  const auto load = learnedLoad(view);
  if (!load || !failure->load) return load == failure->load;
  return std::abs(*load - *failure->load) <= kLoadChangeWorthRetrying * *failure->load;
}

void giveUp(Agenda& agenda, std::size_t job, Action action, const Cause& cause, const std::string& verdict) {
  const JobView& view = agenda.board.job(job);
  JobMemory& memory = agenda.memoryOf(job);
  memory.failure = {cause.trigger, view.record->storeVersion, learnedLoad(view)};
  memory.problem = cause.trigger == Trigger::JobAdded ? verdict : cause.text + "; " + verdict;
  agenda.note(job, action, cause, verdict);
}

void planRepairs(Agenda& agenda) {
  const Board& board = agenda.board;
  for (std::size_t job = 0; job < board.size(); ++job) {
    if (board.job(job).record->placedAsSpecified() && !agenda.isSpokenFor(job)) evacuate(agenda, job);
  }
  for (std::size_t job = 0; job < board.size(); ++job) {
    const JobView& view = board.job(job);
    if (view.placement() == nullptr || view.record->placedAsSpecified() || agenda.isSpokenFor(job)) continue;
    // The engine needs nodes for the job as it now is, whatever holds it; but then it gets no more than that.
    const bool leaveAlone = view.policy.advisory || view.policy.paused;
    meet(agenda, {{job}, {Trigger::JobChanged, "the job changed"}, Urgency::Ordered, leaveAlone}, false);
  }
  placeNewJobs(agenda);
}

}  // namespace wattshed
