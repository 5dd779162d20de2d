#include "controller/savings.h"

#include <fmt/format.h>

#include "controller/paying_moves.h"

namespace wattshed {
namespace {

std::string whyNothingMoved(const PayingMoves& candidate, const CarbonAccount& carbon) {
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
  PayingMoves best = findPayingMoves(agenda.board, agenda.memory, jobs,
                                     [&](const std::string& id) { return *agenda.memory.jobs.at(id).review; });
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
