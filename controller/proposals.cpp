#include "controller/proposals.h"

#include <fmt/format.h>

#include "model/document.h"
#include "model/text.h"

namespace wattshed {
namespace {

Value writeMoves(const Assignments& before, const Assignments& after) {
  Value moves = Value::list();
  for (const auto& [op, nodes] : after) {
    const auto earlier = before.find(op);
    for (std::size_t task = 0; task < nodes.size(); ++task) {
      const bool existed = earlier != before.end() && task < earlier->second.size();
      if (existed && earlier->second[task] == nodes[task]) continue;
      moves.push(Value::map({{"operator", op},
                             {"task", task},
                             {"from", existed ? Value(earlier->second[task]) : Value()},
                             {"to", nodes[task]}}));
    }
  }
  return moves;
}

}  // namespace

Proposal makeProposal(const Board& board, std::vector<Step> steps) {
  Proposal proposal{.steps = std::move(steps), .wattsBefore = board.cost().watts, .madeAt = board.situation().now};
  Board after = board;
  std::string content;
  for (const Step& step : proposal.steps) {
    after.apply(step);
    const std::int64_t revision = board.job(board.indexOf(step.job)).placement()->revision;
    proposal.revisions[step.job] = revision;
    content += fmt::format("{} {} {} {}\n", step.job, step.generation, revision, toJson(step.arrangement.assignments));
  }
  proposal.wattsAfter = after.cost().watts;
  // From its content, so that an id never comes to stand for another plan, even after a restart.
  proposal.id = fingerprint(content).substr(0, 10);
  for (Step& step : proposal.steps) step.proposal = proposal.id;
  return proposal;
}

std::optional<std::string> whyOutOfDate(const Board& board, const Proposal& proposal) {
  Board after = board;
  for (const Step& step : proposal.steps) {
    const std::size_t job = board.indexOf(step.job);
    if (job == board.size() || board.job(job).placement() == nullptr) {
      return fmt::format("the job {} is gone", step.job);
    }
    if (board.job(job).record->generation != step.generation) return fmt::format("the job {} has changed", step.job);
    if (board.job(job).placement()->revision != proposal.revisions.at(step.job)) {
      return fmt::format("the job {} has a newer placement", step.job);
    }
    after.apply(step);
    JobVerdict verdict = after.checkAlone(job);
    verdict.overloads = after.overloads(step.squeeze)[job];
    if (!verdict.feasible()) return verdict.firstProblem();
  }
  return std::nullopt;
}

Value writeProposal(const Proposal& proposal, const Snapshot& snapshot) {
  std::map<std::string, Assignments> positions;
  Value steps = Value::list();
  for (const Step& step : proposal.steps) {
    const JobView* job = snapshot.job(step.job);
    const bool placed = job != nullptr && job->placement() != nullptr;
    Assignments& position =
        positions.try_emplace(step.job, placed ? job->placement()->assignments() : Assignments{}).first->second;
    steps.push(Value::map({{"job", step.job},
                           {"trigger", nameOf(step.cause.trigger)},
                           {"reason", step.cause.text},
                           {"mode", nameOf(step.arrangement.mode)},
                           {"moves", writeMoves(position, step.arrangement.assignments)},
                           {"assignments", step.arrangement.assignments}}));
    position = step.arrangement.assignments;
  }
  return Value::map({{"id", proposal.id},
                     {"time", timestampText(proposal.madeAt.unixSeconds)},
                     {"wattsBefore", rounded(proposal.wattsBefore, 2)},
                     {"wattsAfter", rounded(proposal.wattsAfter, 2)},
                     {"steps", steps}});
}

}  // namespace wattshed
