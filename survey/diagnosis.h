// What is missing from a fleet's telemetry, and how to put it right. It reads what GET /v1/nodes and /v1/status give.
#pragma once

#include <string>
#include <vector>

#include "model/value.h"

namespace wattshed {

struct Finding {
  /// Whether plans rest on something broken, and not only on less than they could.
  bool serious = false;
  std::string problem{};
  std::string fix{};
  /// Empty if it is about the whole fleet.
  std::vector<std::string> nodes{};
};

/// Serious ones first. Nodes with the same problem share one finding.
std::vector<Finding> diagnose(const std::vector<Value>& nodes, const Value& status);

}  // namespace wattshed
