#include "placement/strategy.h"

#include "placement/alignment.h"
#include "placement/greedy.h"

namespace wattshed {
namespace {

Solution solve(const Problem& problem, const SearchOptions& options) {
  switch (options.strategy) {
    case Strategy::RoundRobin:
      return placeRoundRobin(problem);
    case Strategy::RStorm:
      return placeRStorm(problem);
    case Strategy::PowerStorm:
      break;
  }
  return placePowerStorm(problem);
}

}  // namespace

Outcome place(const Fleet& fleet, std::span<const JobRequest> requests, const SearchOptions& options) {
  const Problem problem(fleet, requests);
  Solution solution = solve(problem, options);
  Outcome outcome;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    JobOutcome& result = outcome.jobs.emplace_back();
    if (requests[i].fixed) {
      result.assignments = requests[i].current;
    } else if (solution[i].obstacle) {
      result.obstacle = solution[i].obstacle;
    } else {
      alignWithCurrent(problem.jobs[i], solution[i].layout);
      result.assignments = problem.named(problem.jobs[i], solution[i].layout);
    }
  }
  return outcome;
}

}  // namespace wattshed
