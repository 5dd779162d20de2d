#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "model/fleet.h"

namespace wattshed {

/// The latency between two places, looked up by name. It borrows the fleet.
class LinkTable {
 public:
  explicit LinkTable(const Fleet& fleet);

  /// 0 on one node; else by the most specific link: node-node, node-zone (the larger of two), zone-zone, the default.
  double latencyMs(std::string_view a, std::string_view b) const;

 private:
  /// Names that links have are numbered from 1. A zone is its own zone.
  struct Place {
    std::uint32_t own = 0;
    std::uint32_t zone = 0;
    bool isNode = false;
  };

  Place place(std::string_view name) const;
  std::optional<double> link(std::uint32_t a, std::uint32_t b) const;

  std::unordered_map<std::string_view, Place> places_;
  std::unordered_map<std::uint64_t, double> links_;
  double fallbackMs_;
};

}  // namespace wattshed
