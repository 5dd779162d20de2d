#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "broadcast/best_cut.h"
#include "broadcast/bose.h"
#include "broadcast/outcome.h"

namespace wattshed::broadcast {

enum class Strategy : std::uint8_t { ServerOps, DataMinCut, PowerMinCut, Bose, Optimize };
constexpr std::array<std::string_view, 5> kStrategyNames{"server-ops", "data-min-cut", "power-min-cut", "bose",
                                                         "optimize"};
constexpr std::string_view nameOf(Strategy strategy) { return kStrategyNames.at(static_cast<std::size_t>(strategy)); }
Strategy readStrategy(const Field& name);

struct PlanOptions {
  Strategy strategy = Strategy::Optimize;
  SearchLimits limits{};
  /// Keeps the steps of BOSe*, and has the document show them and every stream's figures.
  bool explain = false;
};

struct QueryPlan {
  PlanOptions options{};
  Cut cut{};
  Outcome outcome{};
  /// For `optimize`: whether no cut is better.
  std::optional<bool> proven{};
  std::vector<Step> trace{};
};

QueryPlan makePlan(const VertexTree& tree, const PlanOptions& options);

/// A line if the broadcast does not fit into a cycle, and one if clients are too slow.
std::vector<std::string> describeFlags(const VertexTree& tree, const QueryPlan& plan);
std::vector<std::string> namesOf(const VertexTree& tree, const std::vector<std::size_t>& streams);
/// Inputs first.
std::vector<std::string> serverOperators(const VertexTree& tree, const Cut& cut);

/// The totals alone.
Value writeSummary(const VertexTree& tree, const QueryPlan& plan);
Value writePlan(const VertexTree& tree, const QueryPlan& plan);

}  // namespace wattshed::broadcast
