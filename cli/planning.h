// What `plan`, `compare` and `serve` share.
#pragma once

#include <vector>

#include "cli/command.h"
#include "placement/strategy.h"

namespace wattshed {

Flag strategyFlag();
std::vector<Flag> searchFlags();
/// Reads whichever of the flags above the command has.
SearchOptions searchOptions(const Arguments& arguments);

struct PlanningInput {
  Fleet fleet;
  std::vector<JobRequest> requests;
};

std::vector<Flag> planningInputFlags();
PlanningInput readPlanningInput(const Arguments& arguments);

}  // namespace wattshed
