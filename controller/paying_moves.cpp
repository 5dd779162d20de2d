#include "controller/paying_moves.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "controller/damping.h"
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
/// Of `minGain`. Calibration cannot flap, since it has only so many moves.
constexpr double kCalibrationGainShare = 0.1;

double leastGain(const JobView& job, Trigger trigger) {
  return job.policy.minGain * (trigger == Trigger::Calibration ? kCalibrationGainShare : 1);
}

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
                   std::max(leastGain(view, step.cause.trigger) * ownWatts, restartWatts(before, after, job))};
  const double reluctant = reluctance(view, memory.jobs.at(step.job), step.cause.trigger, before.situation().now);
  result.hurdleWatts *= reluctant;
  const char* saves = step.cause.trigger == Trigger::Calibration ? "may save" : "saves";
  result.summary = fmt::format("{} {}", result.savedWatts < 0 ? "costs" : saves,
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

/// Every start of an ordered plan is feasible too, so the plan ends where its surplus is greatest.
PayingMoves bestStart(Board board, const std::vector<Step>& steps, const Memory& memory) {
  PayingMoves best;
  PayingMoves running;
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

PayingMoves planTogether(const Board& board, const Memory& memory, const std::vector<std::size_t>& jobs,
                         const CauseOfJob& causeOf) {
  Search search;
  double tasks = 0;
  for (const std::size_t job : jobs) {
    search.movers.push_back(board.asItIs(job));
    tasks += static_cast<double>(board.job(job).spec().taskCount());
  }
  // A small charge for each task, so that jobs with nothing to gain are left out of a joint plan.
  if (jobs.size() > 1) {
    const JobView& first = board.job(jobs.front());
    search.moveCostWatts =
        std::max(0.0, leastGain(first, causeOf(first.id).trigger) * board.burdenAboveEmpty() / tasks / 4);
  }
  SearchResult found = board.search(search);
  if (!found.complete()) {
    search.room = 0.6;
    if (std::ranges::any_of(jobs, [&](std::size_t job) { return board.job(job).demand.anyLearned(); })) {
      found = board.search(search);
    }
  }
  if (!found.complete()) return {};
  for (Step& step : found.steps) step.cause = causeOf(step.job);
  Board scratch = board;
  return bestStart(board, orderSteps(scratch, std::move(found.steps)), memory);
}

PayingMoves planOneByOne(Board board, Memory& memory, const std::vector<std::size_t>& jobs, const CauseOfJob& causeOf) {
  PayingMoves total;
  for (std::size_t turn = 0; turn < std::min(jobs.size(), kJobsTriedAlone); ++turn) {
    const PayingMoves alone = planTogether(board, memory, {jobs[memory.nextToReview++ % jobs.size()]}, causeOf);
    for (const Step& step : alone.steps) board.apply(total.steps.emplace_back(step));
    total.surplus += alone.surplus;
  }
  return total;
}

}  // namespace

PayingMoves findPayingMoves(const Board& board, Memory& memory, const std::vector<std::size_t>& jobs,
                            const CauseOfJob& causeOf) {
  PayingMoves best = planTogether(board, memory, jobs, causeOf);
  const Strategy strategy = board.situation().settings.search.strategy;
  if (jobs.size() > 1 && (strategy == Strategy::Optimize || strategy == Strategy::PowerStorm)) {
    PayingMoves separate = planOneByOne(board, memory, jobs, causeOf);
    if (separate.surplus > best.surplus) best = std::move(separate);
  }
  return best;
}

}  // namespace wattshed
