#include "controller/relief.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "controller/repairs.h"
#include "controller/room_search.h"
#include "model/text.h"

namespace wattshed {
namespace {

/// Relief must lower the utilization of the job's fullest node to this share of what it was.
constexpr double kRelief = 0.95;
/// How long after it has settled a move can still be blamed for a fall in throughput.
constexpr Seconds kTrialTime{900};
constexpr double kNoise = 0.1;
constexpr double kBoostStep = 1.6;
constexpr double kMaxBoost = 64;

bool mayMove(Agenda& agenda, std::size_t job, const Cause& cause) {
  const auto hold = agenda.hold(job, Urgency::Relief);
  if (hold) agenda.note(job, Action::Held, cause, *hold);
  return !hold;
}

Step stepTo(const JobView& job, Arrangement arrangement, Cause cause) {
  return {.job = job.id,
          .arrangement = std::move(arrangement),
          .latencyBoundMs = job.placement()->latencyBoundMs,
          .cause = std::move(cause),
          .generation = job.record->generation};
}

/// Where one task alone needs more than any node gives, no placement can help.
std::optional<std::string> hopelessOperator(const Board& board, std::size_t job) {
  const JobView& view = board.job(job);
  const Fleet& fleet = board.situation().fleet;
  for (std::size_t index = 0; index < view.spec().operators.size(); ++index) {
    const Operator& op = view.spec().operators[index];
    const double needed = view.demand.operators[index].expectedCpu;
    double most = 0;
    for (const Node& node : fleet.nodes) {
      const bool runsIt = view.spec().engine.empty() || node.engineOffer(view.spec().engine) != nullptr;
      if (!node.down && runsIt && matchesSelector(node.labels, op.nodeSelector)) {
        most = std::max(most, node.offer(fleet.maxUtilization).cpu);
      }
    }
    if (needed <= most || most <= 0) continue;
    return fmt::format(
        "no placement can help: each task of {} needs {:.1f} cores and no node gives more than {:.1f}; raise its "
        "parallelism from {} to {}",
        inQuotes(op.name), needed, most, op.parallelism,
        std::ceil(op.parallelism * needed * (1 + view.policy.headroom) / most));
  }
  return std::nullopt;
}

bool rollBack(Agenda& agenda, std::size_t job) {
  const JobView& view = agenda.board.job(job);
  const JobMemory& memory = agenda.memoryOf(job);
  const MoveHistory& history = view.placement()->history;
  const Now now = agenda.board.situation().now;
  const bool onTrial =
      history.wayBack && memory.movedAt && now.at - *memory.movedAt < view.policy.settleTime + kTrialTime;
  if (!onTrial || !view.runsAsPlaced() || !memory.fallingShort.lasted(view.policy.breachWindow, now.at)) return false;
  const double throughput = view.readings.throughput->value;
  if (history.starvedThroughput && throughput >= (1 - kNoise) * *history.starvedThroughput) return false;
  if (history.loadBefore && view.demand.load > (1 + kNoise) * *history.loadBefore) return false;

  const Step back = stepTo(
      view, *history.wayBack,
      {Trigger::Rollback, fmt::format("throughput fell to {:.0f}/s after the last move, which is undone", throughput)});
  Board after = agenda.board;
  after.apply(back);
  if (!after.checkAlone(job).faults.empty() || !after.overloads()[job].empty()) return false;
  if (mayMove(agenda, job, back.cause)) agenda.commit({back}, view.policy.advisory);
  return true;
}

double firstBoost(const JobView& job) {
  const double current = job.placement()->arrangement.boost;
  const JobReadings& seen = job.readings;
  // Learned demand has the offered load in it already.
  if (job.demand.anyLearned() && seen.offeredLoad) return current;
  const double wanted = seen.offeredLoad ? seen.offeredLoad->value : *job.spec().minThroughput;
  return std::min(
      kMaxBoost,
      current * std::clamp(wanted / std::max(seen.throughput->value, 1e-9) * (1 + job.policy.headroom), 1.25, 3.0));
}

void relieveStarvation(Agenda& agenda, std::size_t job) {
  const JobView& view = agenda.board.job(job);
  const JobReadings& seen = view.readings;
  const Cause cause{Trigger::ThroughputLow, fmt::format("throughput is {:.0f}/s, under minThroughput ({:g}/s)",
                                                        seen.throughput->value, *view.spec().minThroughput)};
  if (failedBefore(agenda, job, cause.trigger) || !mayMove(agenda, job, cause)) return;
  if (const auto hopeless = hopelessOperator(agenda.board, job)) {
    return giveUp(agenda, job, Action::Kept, cause, *hopeless);
  }
  const auto earlier = view.placement()->history.starvedThroughput;
  const bool inputUnknown = !seen.offeredLoad && !seen.backpressure && !seen.lag;
  if (inputUnknown && earlier && seen.throughput->value <= (1 + kNoise) * *earlier) {
    return giveUp(agenda, job, Action::Kept, cause,
                  "more room did not raise it, so the source may be quiet; report offeredLoad to tell");
  }

  const double pressure = agenda.board.pressureOn(job);
  Need need{.mover = {job, Mode::Performance, firstBoost(view)},
            .cause = {cause.trigger, cause.text + "; the job gets more room"}};
  need.satisfiedBy = [&](const Board& after) {
    return after.pressureOn(job) <= kRelief * pressure &&
           !repeatsSetback(view, after.arrangement(job).assignments, after.situation().now);
  };
  while (need.mover.boost <= kMaxBoost) {
    Room room = findRoom(agenda, need);
    if (!room.steps.empty()) return agenda.commit(std::move(room.steps), view.policy.advisory);
    if (!room.full) break;
    need.mover.boost *= kBoostStep;
  }
  const std::string verdict = "no placement gives it more room";
  const Arrangement& current = view.placement()->arrangement;
  if (current.mode == Mode::Performance) return giveUp(agenda, job, Action::Kept, cause, verdict);
  agenda.commit({stepTo(view, {current.assignments, Mode::Performance}, {cause.trigger, cause.text + "; " + verdict})},
                false);
  // The revision's own decision says it already.
  const std::size_t notes = agenda.notes.size();
  giveUp(agenda, job, Action::Kept, cause, verdict);
  agenda.notes.resize(notes);
}

void recover(Agenda& agenda, std::size_t job) {
  const JobView& view = agenda.board.job(job);
  const Cause cause{Trigger::ThroughputRecovered, "throughput has recovered"};
  agenda.commit({stepTo(view, {view.placement()->assignments()}, cause)}, false);
  agenda.memoryOf(job).review = cause;
}

void relieveOverload(Agenda& agenda, std::size_t job, const std::string& overload) {
  const JobView& view = agenda.board.job(job);
  const JobMemory& memory = agenda.memoryOf(job);
  // A fleet that was edited is no passing spike.
  const bool ordered = memory.review && memory.review->trigger == Trigger::FleetChanged && !view.policy.paused;
  if (!ordered && !memory.overloaded.lasted(view.policy.breachWindow, agenda.board.situation().now.at)) return;
  const Cause cause{Trigger::Overload, overload};
  if (failedBefore(agenda, job, cause.trigger) || (!ordered && !mayMove(agenda, job, cause))) return;
  if (const auto hopeless = hopelessOperator(agenda.board, job); hopeless && view.demand.anyLearned()) {
    return giveUp(agenda, job, Action::Kept, cause, *hopeless);
  }

  const double pressure = agenda.board.pressureOn(job);
  Need need{.mover = agenda.board.asItIs(job), .cause = cause};
  need.satisfiedBy = [&](const Board& after) {
    return after.overloads()[job].empty() || after.pressureOn(job) <= kRelief * pressure;
  };
  Room room = findRoom(agenda, need);
  if (room.steps.empty()) {
    return giveUp(agenda, job, Action::Kept, cause,
                  room.obstacle ? room.obstacle->describe() : "no placement gives it more room");
  }
  agenda.commit(std::move(room.steps), view.policy.advisory);
}

/// The job on the most overloaded nodes goes first: its move may be the only one needed.
void relieveOverloads(Agenda& agenda) {
  auto overloads = agenda.board.pressingOverloads();
  std::vector<std::size_t> order(agenda.board.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater<>(),
                    [&](std::size_t job) { return std::pair(overloads[job].size(), order.size() - job); });
  for (const std::size_t job : order) {
    if (overloads[job].empty() || !agenda.board.job(job).record->placedAsSpecified() || agenda.isSpokenFor(job)) {
      continue;
    }
    if (agenda.memoryOf(job).failure && agenda.memoryOf(job).failure->trigger != Trigger::Overload) continue;
    const std::size_t before = agenda.steps.size();
    relieveOverload(agenda, job, overloads[job].front());
    if (agenda.steps.size() != before) overloads = agenda.board.pressingOverloads();
  }
}

}  // namespace

void planRelief(Agenda& agenda) {
  const Instant now = agenda.board.situation().now.at;
  for (std::size_t job = 0; job < agenda.board.size(); ++job) {
    const JobView& view = agenda.board.job(job);
    const JobMemory& memory = agenda.memoryOf(job);
    const bool stranded = memory.failure && memory.failure->trigger == Trigger::NodeLost;
    if (!view.record->placedAsSpecified() || agenda.isSpokenFor(job) || stranded || rollBack(agenda, job)) continue;
    if (memory.inBreach.lasted(view.policy.breachWindow, now)) {
      relieveStarvation(agenda, job);
    } else if (view.placement()->arrangement.mode == Mode::Performance &&
               (!view.spec().minThroughput || memory.healthy.lasted(recoveryWindow(view), now))) {
      recover(agenda, job);
    }
  }
  relieveOverloads(agenda);
}

}  // namespace wattshed
