#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "estimate/estimate_settings.h"
#include "estimate/recent_median.h"
#include "model/fleet.h"
#include "model/readings.h"

namespace wattshed {

/// Measured latencies. A probe that goes missing leaves its link as it was last seen.
class LinkEstimates {
 public:
  /// Probes of nodes in `silent` say nothing about the network. Links to what is not in `places` are forgotten.
  void observe(const std::vector<ProbeReading>& probes, const std::set<std::string>& places,
               const std::set<std::string>& silent, const EstimateSettings& settings, Instant now);
  /// Measured links replace declared ones, but never one that is declared unreachable. Of two directions, the worse
  /// counts. The latency of pairs that no link covers never falls.
  void applyTo(Fleet& fleet) const;

  Value save() const;
  void restore(const Field& saved);

 private:
  struct Direction {
    std::optional<double> latencyMs{};
    bool cut = false;
    std::optional<Instant> failingSince{};
    RecentMedian median{};
  };

  std::map<std::pair<std::string, std::string>, Direction> directions_;
};

}  // namespace wattshed
