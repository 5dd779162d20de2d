#include "controller/savings.h"

#include <fmt/format.h>

#include <cmath>

#include "controller/ordering.h"

namespace wattshed {
namespace {

/// Each costs a search; the others have their turn at the next review.
constexpr std::size_t kJobsTriedAlone = 8;
/// Measured latency jitters; a job is over its bound, or nearer to it, only by more than this.
constexpr double kLatencySlack = 0.1;
constexpr double kLatencySlackMs = 0.5;
/// Outweighs any saving.
constexpr double kDecisive = 1e12;

/// With the carbon objective, all watts in this file are those of CarbonAccount::burden.
struct Appraisal {
  double savedWatts = 0;
  /// What the move must save, and by how much it does better, latency counted in watts.
  double hurdleWatts = 0;
  double surplus = 0;
  std::string summary{};
};

/// Energy spent while the job's nodes, old and new, do none of its work; spread over the payback time.
double restartWatts(const Board& before, const Board& after, std::size_t job) {
  const Situation& situation = before.situation();
  auto nodes = tasksPerNode(before.arrangement(job).assignments);
  nodes.merge(tasksPerNode(after.arrangement(job).assignments));
  const Verdict cost = before.cost();
  double watts = 0;
  for (const CarbonAccount::Supply& supply : situation.carbon.supplies()) {
    for (const std::size_t node : supply.nodes) {
      if (nodes.contains(situation.fleet.nodes[node].name)) watts += supply.price * cost.nodes[node].watts;
    }
  }
  return watts * (before.job(job).policy.moveDowntime / before.job(job).policy.paybackTime);
}

Appraisal appraise(const Board& before, const Board& after, const Step& step, const Memory& memory) {
  const std::size_t job = before.indexOf(step.job);
  const JobView& view = before.job(job);
  const double ownWatts = std::max(before.burdenOf(job), after.burdenOf(job));
  const double wasMs = before.checkAlone(job).latencyMs;
  const double isMs = after.checkAlone(job).latencyMs;
  Appraisal result{before.burden() - after.burden(),
                   std::max(view.policy.minGain * ownWatts, restartWatts(before, after, job))};
  const double reluctant = reluctance(view, memory.jobs.at(step.job), step.cause.trigger, before.situation().now);
  result.hurdleWatts *= reluctant;
  result.summary = fmt::format("{} {}", result.savedWatts < 0 ? "costs" : "saves",
                               before.situation().carbon.shown(std::abs(result.savedWatts)));
  if (std::abs(isMs - wasMs) >= 0.05) result.summary += fmt::format(", latency {:.1f} ms to {:.1f} ms", wasMs, isMs);

  double worth = result.savedWatts;
  const Strategy strategy = before.situation().settings.search.strategy;
  if (strategy == Strategy::Optimize) {
    const double bound = step.latencyBoundMs.value_or(kUnreachable);
    const double slack = kLatencySlack * (isMs > bound ? reluctant : 1);
    if (wasMs > std::max(bound, isMs) * (1 + slack) + kLatencySlackMs && after.hasHeadroom(job)) worth += kDecisive;
    // A job that is over its bound anyway may owe its latency to having less headroom than the plan must give it.
    const bool mayWorsen = wasMs > bound && !before.hasHeadroom(job);
    if (isMs > std::max(bound, wasMs) + 1e-6 && !mayWorsen) worth -= 2 * kDecisive;
  } else if (strategy == Strategy::PowerStorm && step.cause.trigger != Trigger::ThroughputRecovered) {
    // The job's own weights set the rate. With a ratio of latencies, a move and its reverse cannot both pay.
    const Weights& weights = view.spec().weights;
    const double latencyWorth = ownWatts * std::log((wasMs + 1) / (isMs + 1));
    worth = (weights.power * result.savedWatts + weights.network * latencyWorth) /
            std::max({weights.power, weights.network, 1e-9});
  } else {
    // The baselines do not look at watts, and Algorithm 1 goes back to its own placement once throughput allows.
    worth = step.cause.trigger == Trigger::Period ? 0 : kDecisive;
  }
  if (repeatsSetback(view, step.arrangement.assignments, before.situation().now)) worth = -2 * kDecisive;
  result.surplus = worth - result.hurdleWatts;
  return result;
}

struct Candidate {
  std::vector<Step> steps{};
  double surplus = 0;
  /// The best that was turned down.
  std::optional<Appraisal> refused{};
};

/// Every start of an ordered plan is feasible too, so the plan ends where its surplus is greatest.
Candidate bestStart(Board board, const std::vector<Step>& steps, const Memory& memory) {
  Candidate best;
  Candidate running;
  Appraisal total;
  for (const Step& step : steps) {
    Board after = board;
    after.apply(step);
    const Appraisal appraisal = appraise(board, after, step, memory);
    running.steps.emplace_back(step).cause.text += "; this move " + appraisal.summary;
    running.surplus += appraisal.surplus;
    if (running.surplus > best.surplus) best = running;
    total.savedWatts += appraisal.savedWatts;
    total.hurdleWatts += appraisal.hurdleWatts;
    board = std::move(after);
  }
  if (best.steps.empty() && !steps.empty()) best.refused = total;
  return best;
}

Candidate planTogether(Agenda& agenda, const Board& board, const std::vector<std::size_t>& jobs) {
  Search search;
  double tasks = 0;
  for (const std::size_t job : jobs) {
    search.movers.push_back(board.asItIs(job));
    tasks += static_cast<double>(board.job(job).spec().taskCount());
  }
  // A small charge for each task, so that jobs with nothing to gain are left out of a joint plan.
  if (jobs.size() > 1) {
    search.moveCostWatts = std::max(0.0, board.job(jobs.front()).policy.minGain * board.burdenAboveEmpty() / tasks / 4);
  }
  SearchResult found = board.search(search);
  if (!found.complete()) {
    search.room = 0.6;
    if (std::ranges::any_of(jobs, [&](std::size_t job) { return board.job(job).demand.anyLearned(); })) {
      found = board.search(search);
    }
  }
  if (!found.complete()) return {};
  for (Step& step : found.steps) step.cause = *agenda.memory.jobs.at(step.job).review;
  Board scratch = board;
  return bestStart(board, orderSteps(scratch, std::move(found.steps)), agenda.memory);
}

Candidate planOneByOne(Agenda& agenda, const std::vector<std::size_t>& jobs) {
  Board board = agenda.board;
  Candidate total;
  for (std::size_t turn = 0; turn < std::min(jobs.size(), kJobsTriedAlone); ++turn) {
    const Candidate alone = planTogether(agenda, board, {jobs[agenda.memory.nextToReview++ % jobs.size()]});
    for (const Step& step : alone.steps) board.apply(total.steps.emplace_back(step));
    total.surplus += alone.surplus;
  }
  return total;
}

std::string whyNothingMoved(const Candidate& candidate, const CarbonAccount& carbon) {
  if (!candidate.refused || candidate.refused->savedWatts <= 0) return "no better placement was found";
  const Appraisal& refused = *candidate.refused;
  if (refused.savedWatts > refused.hurdleWatts) {
    return fmt::format("a plan that saves {} costs too much latency, or repeats a move that was undone",
                       carbon.shown(refused.savedWatts));
  }
  return fmt::format("the best plan saves {}, and its moves need {} to pay", carbon.shown(refused.savedWatts),
                     carbon.shown(refused.hurdleWatts));
}

void review(Agenda& agenda, const std::vector<std::size_t>& jobs, bool needsApproval) {
  if (jobs.empty()) return;
  Candidate best = planTogether(agenda, agenda.board, jobs);
  const Strategy strategy = agenda.board.situation().settings.search.strategy;
  if (jobs.size() > 1 && (strategy == Strategy::Optimize || strategy == Strategy::PowerStorm)) {
    if (Candidate separate = planOneByOne(agenda, jobs); separate.surplus > best.surplus) best = std::move(separate);
  }
  const Cause cause = *agenda.memoryOf(jobs.front()).review;
  for (const std::size_t job : jobs) agenda.memoryOf(job).review.reset();

  const bool routine = best.steps.empty() && cause.trigger == Trigger::Period;
  const bool repeated = std::exchange(agenda.memory.lastReviewWasRoutine, routine) && routine;
  if (best.steps.empty()) {
    const std::string job = jobs.size() == 1 ? agenda.board.job(jobs.front()).id : "";
    if (!repeated) {
      agenda.notes.push_back({cause.trigger, Action::Kept, job,
                              cause.text + "; " + whyNothingMoved(best, agenda.board.situation().carbon)});
    }
    return;
  }
  // A job that leaves performance mode and moves as well needs only the one revision.
  for (const Step& step : best.steps) {
    if (!needsApproval) {
      std::erase_if(agenda.steps, [&](const Step& earlier) {
        return earlier.job == step.job && earlier.cause.trigger == Trigger::ThroughputRecovered;
      });
    }
  }
  agenda.commit(std::move(best.steps), needsApproval);
}

}  // namespace

void planSavings(Agenda& agenda) {
  // Savings are reckoned from where jobs are, so they wait until all that was decided is under way.
  const auto onlyChangesMode = [](const Step& step) { return step.cause.trigger == Trigger::ThroughputRecovered; };
  if (!agenda.memory.queue.empty() || !std::ranges::all_of(agenda.steps, onlyChangesMode)) return;

  std::vector<std::size_t> automatic;
  std::vector<std::size_t> advised;
  for (std::size_t job = 0; job < agenda.board.size(); ++job) {
    const JobView& view = agenda.board.job(job);
    JobMemory& memory = agenda.memoryOf(job);
    if (!memory.review) continue;
    const bool recovering = memory.review->trigger == Trigger::ThroughputRecovered;
    // The revision for the change of mode would put a proposal of the same round out of date.
    const bool modeComesFirst = recovering && view.policy.advisory && !agenda.steps.empty();
    if (!view.record->placedAsSpecified() || memory.failure ||
        agenda.board.arrangement(job).mode == Mode::Performance || (agenda.isSpokenFor(job) && !recovering)) {
      memory.review.reset();
    } else if (const auto hold = agenda.hold(job, Urgency::Saving)) {
      if (memory.review->trigger != Trigger::Period) agenda.note(job, Action::Held, *memory.review, *hold);
    } else if (!memory.overloaded.running() && !modeComesFirst && agenda.board.checkAlone(job).faults.empty()) {
      (view.policy.advisory ? advised : automatic).push_back(job);
    }
  }
  review(agenda, automatic, false);
  review(agenda, advised, true);
}

}  // namespace wattshed
