#pragma once

#include <map>
#include <set>
#include <string>

#include "estimate/link_estimates.h"
#include "estimate/node_estimate.h"

namespace wattshed {

/// Turns the declared fleet and the readings so far into the fleet as it really is.
class FleetEstimator {
 public:
  explicit FleetEstimator(EstimateSettings settings) : settings_(settings) {}

  /// `own` is by node name; `origins` are the places outside the fleet that jobs read from.
  void observe(const Fleet& declared, const Readings& readings, const std::map<std::string, OwnLoad>& own,
               const std::set<std::string>& origins, Instant now);
  Fleet applyTo(Fleet declared) const;
  /// By node, why its latest power reading was not used.
  std::map<std::string, std::string> powerObjections() const;

  /// Saved across restarts, so that a restart in the dark does not make the fleet look better than it was.
  Value save() const;
  void restore(const Field& saved);

 private:
  EstimateSettings settings_;
  std::map<std::string, NodeEstimate> nodes_;
  LinkEstimates links_;
};

}  // namespace wattshed
