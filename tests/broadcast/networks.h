#pragma once

#include <functional>
#include <set>
#include <string>

#include "broadcast/query_plan.h"

namespace wattshed::broadcast {

/// From the YAML of a manifest's `spec`, which starts on line 5 of "test.yaml".
QueryNetwork networkOf(const std::string& spec, std::vector<std::string>* warnings = nullptr);

/// Odder than the generator's: ties, empty streams, unused operators, and queries that end anywhere.
QueryNetwork oddNetwork(unsigned seed, std::size_t operators);

Cut cutWith(const VertexTree& tree, const std::set<std::string>& serverOperators);
void forEveryCut(const VertexTree& tree, const std::function<void(const Cut&)>& visit);

}  // namespace wattshed::broadcast
