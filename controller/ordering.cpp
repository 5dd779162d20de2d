#include "controller/ordering.h"

#include <algorithm>
#include <set>

namespace wattshed {
namespace {

/// Each costs a search, and a job a restart.
constexpr std::size_t kMaxParkedJobs = 3;

bool takeIfItFits(Board& board, const Step& step) {
  Board next = board;
  next.apply(step);
  if (!next.overloads(step.squeeze)[board.indexOf(step.job)].empty()) return false;
  board = std::move(next);
  return true;
}

/// A place for one waiting job that is free now, and that none of the others is waiting for.
std::optional<Step> parkOne(const Board& board, const std::vector<Step>& waiting, std::set<std::string>& tried) {
  for (const Step& target : waiting) {
    if (tried.size() == kMaxParkedJobs) break;
    if (!tried.insert(target.job).second) continue;
    const std::size_t job = board.indexOf(target.job);
    const SearchResult found = board.search({.movers = {{job, target.arrangement.mode}},
                                             .room = target.squeeze - 1,
                                             .repairOnly = true,
                                             .promised = waiting});
    if (!found.complete() || found.steps.front().arrangement.assignments == board.arrangement(job).assignments) {
      continue;
    }
    Step parked = target;
    parked.arrangement.assignments = found.steps.front().arrangement.assignments;
    return parked;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Step> orderSteps(Board& board, std::vector<Step> targets) {
  std::vector<Step> ordered;
  std::set<std::string> parked;
  const auto isThere = [&](const Step& target) {
    const std::size_t job = board.indexOf(target.job);
    const bool stays = board.arrangement(job).assignments == target.arrangement.assignments;
    return stays && (board.job(job).record->placedAsSpecified() || parked.contains(target.job));
  };
  std::erase_if(targets, isThere);
  while (!targets.empty()) {
    std::vector<Step> waiting;
    for (Step& target : targets) (takeIfItFits(board, target) ? ordered : waiting).push_back(std::move(target));
    const bool stuck = waiting.size() == targets.size();
    targets = std::move(waiting);
    if (!stuck) continue;
    const std::optional<Step> detour = parkOne(board, targets, parked);
    if (!detour) break;
    board.apply(ordered.emplace_back(*detour));
    std::erase_if(targets, isThere);
  }
  return ordered;
}

}  // namespace wattshed
