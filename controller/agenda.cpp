#include "controller/agenda.h"

#include <fmt/format.h>

#include "controller/proposals.h"

namespace wattshed {
namespace {

constexpr std::size_t kVerdictsRemembered = 32;

}  // namespace

void Agenda::commit(std::vector<Step> decided, bool needsApproval) {
  for (const Step& step : decided) {
    JobMemory& job = memory.jobs.at(step.job);
    job.failure.reset();
    job.problem.clear();
    job.verdictsGiven.clear();
  }
  if (!needsApproval) {
    for (Step& step : decided) board.apply(steps.emplace_back(std::move(step)));
    return;
  }
  const Proposal& proposal = memory.proposals.emplace_back(makeProposal(board, std::move(decided)));
  for (const Step& step : proposal.steps) {
    notes.push_back({.trigger = step.cause.trigger,
                     .action = Action::Proposed,
                     .job = step.job,
                     .reason = fmt::format("{}; proposal {} waits for approval", step.cause.text, proposal.id),
                     .wattsBefore = proposal.wattsBefore,
                     .wattsAfter = proposal.wattsAfter});
  }
}

void Agenda::note(std::size_t job, Action action, const Cause& cause, const std::string& verdict) {
  // Figures in a verdict change with every reading; its kind does not.
  std::string kind = fmt::format("{} {}", nameOf(cause.trigger), verdict);
  std::erase_if(kind, [](char letter) { return letter == '.' || (letter >= '0' && letter <= '9'); });
  std::set<std::string>& given = memoryOf(job).verdictsGiven;
  if (given.size() == kVerdictsRemembered) given.clear();
  if (!given.insert(kind).second) return;
  notes.push_back({cause.trigger, action, board.job(job).id, cause.text + "; " + verdict});
}

}  // namespace wattshed
