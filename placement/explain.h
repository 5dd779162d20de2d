// Why a plan uses each node or leaves it empty. Every reason is a fact about moving one task, found by trying each
// task on each node, so it holds for the plan of any strategy.
#pragma once

#include "placement/plan.h"

namespace wattshed {

struct NodeReason {
  /// For a node in use: fixed, pinned, required, room, latency, cheapest or improvable. For an empty one: down,
  /// cordoned, ineligible, room, latency, costly or improvable.
  std::string kind{};
  std::string text{};
};

struct Explanation {
  /// In the order of the fleet's nodes.
  std::vector<NodeReason> nodes{};
  /// Modelled. Absent if round-robin cannot place the same jobs.
  std::optional<double> roundRobinWatts{};
  std::optional<double> savedNowWatts{};
  /// What empty nodes still draw that are up, carry no background load and have no standbyWatts. It is not saved.
  double savedIfSwitchedOffWatts = 0;
  std::vector<std::string> idleNodes{};
};

Explanation explain(const Plan& plan, const Fleet& fleet, std::span<const JobRequest> requests);
Value writeExplanation(const Explanation& explanation, const Plan& plan, const Fleet& fleet);

}  // namespace wattshed
