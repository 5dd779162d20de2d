#include "model/link_table.h"

#include <algorithm>

namespace wattshed {

LinkTable::LinkTable(const Fleet& fleet) : fallbackMs_(fleet.fallbackLatencyMs()) {
  for (const Node& node : fleet.nodes) zoneOfNode_[node.name] = node.zone;
  for (const Link& each : fleet.links) {
    const std::string_view a = each.a;
    const std::string_view b = each.b;
    links_[std::minmax(a, b)] = each.latencyMs;
  }
}

std::optional<double> LinkTable::link(std::string_view a, std::string_view b) const {
  const auto found = links_.find(std::minmax(a, b));
  return found == links_.end() ? std::nullopt : std::optional(found->second);
}

double LinkTable::latencyMs(std::string_view a, std::string_view b) const {
  if (a == b && zoneOfNode_.contains(a)) return 0;
  if (const auto direct = link(a, b)) return *direct;
  const auto zoneOf = [&](std::string_view place) {
    const auto node = zoneOfNode_.find(place);
    return node == zoneOfNode_.end() ? place : node->second;
  };
  const std::string_view zoneA = zoneOf(a);
  const std::string_view zoneB = zoneOf(b);
  // An absent link compares as less than any other.
  if (const auto mixed = std::max(link(a, zoneB), link(zoneA, b))) return *mixed;
  return link(zoneA, zoneB).value_or(fallbackMs_);
}

}  // namespace wattshed
