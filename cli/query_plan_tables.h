#pragma once

#include <vector>

#include "broadcast/query_plan.h"

namespace wattshed {

void printQueryPlan(const broadcast::VertexTree& tree, const broadcast::QueryPlan& plan);
/// The first plan is the baseline.
void printQueryComparison(const broadcast::VertexTree& tree, const std::vector<broadcast::QueryPlan>& plans);

}  // namespace wattshed
