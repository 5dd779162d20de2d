#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "model/fleet.h"

namespace wattshed {

/// The latency between two places, looked up by name. It borrows the fleet.
class LinkTable {
 public:
  explicit LinkTable(const Fleet& fleet);

  /// 0 on one node; else by the most specific link: node-node, node-zone (the larger of two), zone-zone, the default.
  double latencyMs(std::string_view a, std::string_view b) const;

 private:
  std::optional<double> link(std::string_view a, std::string_view b) const;

  std::unordered_map<std::string_view, std::string_view> zoneOfNode_;
  std::map<std::pair<std::string_view, std::string_view>, double> links_;
  double fallbackMs_;
};

}  // namespace wattshed
