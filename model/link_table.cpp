#include "model/link_table.h"

#include <algorithm>

namespace wattshed {
namespace {

std::uint64_t keyOf(std::uint32_t a, std::uint32_t b) { return std::uint64_t{std::min(a, b)} << 32U | std::max(a, b); }

}  // namespace

LinkTable::LinkTable(const Fleet& fleet) : fallbackMs_(fleet.fallbackLatencyMs()) {
  const auto numbered = [&](std::string_view name) {
    const auto next = static_cast<std::uint32_t>(places_.size() + 1);
    return places_.try_emplace(name, Place{next, next}).first->second.own;
  };
  for (const Link& each : fleet.links) links_[keyOf(numbered(each.a), numbered(each.b))] = each.latencyMs;
  for (const Node& node : fleet.nodes) places_[node.name] = {place(node.name).own, place(node.zone).own, true};
}

LinkTable::Place LinkTable::place(std::string_view name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? Place{} : found->second;
}

std::optional<double> LinkTable::link(std::uint32_t a, std::uint32_t b) const {
  const auto found = a == 0 || b == 0 ? links_.end() : links_.find(keyOf(a, b));
  return found == links_.end() ? std::nullopt : std::optional(found->second);
}

double LinkTable::latencyMs(std::string_view a, std::string_view b) const {
  const Place from = place(a);
  const Place to = place(b);
  if (from.isNode && a == b) return 0;
  if (const auto direct = link(from.own, to.own)) return *direct;
  // An absent link compares as less than any other.
  if (const auto mixed = std::max(link(from.own, to.zone), link(from.zone, to.own))) return *mixed;
  return link(from.zone, to.zone).value_or(fallbackMs_);
}

}  // namespace wattshed
