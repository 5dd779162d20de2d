#pragma once

#include <deque>
#include <optional>
#include <string>

#include "estimate/estimate_settings.h"
#include "estimate/recent_median.h"
#include "model/fleet.h"
#include "model/readings.h"

namespace wattshed {

/// What our own tasks should use of a node now, in reference cores and bytes: between these two.
struct OwnLoad {
  Resources least{};
  Resources most{};

  bool operator==(const OwnLoad&) const = default;
};

/// What readings have taught about one node. An estimate changes only when a reading contradicts it, so a reading
/// that goes missing leaves it as it was.
class NodeEstimate {
 public:
  void observe(const Node& declared, const NodeReadings& readings, const OwnLoad& own, const EstimateSettings& settings,
               Instant now);
  /// Sets the node's background load, power curve and whether it is down.
  void applyTo(Node& node) const;

  /// Why the latest power reading was not used, or empty.
  const std::string& powerObjection() const { return powerObjection_; }

  Value save() const;
  static NodeEstimate restored(const Field& saved);

 private:
  void observeLiveness(const NodeReadings& readings, const EstimateSettings& settings, Instant now);
  /// The range of our load over the time that readings can lag.
  OwnLoad recentOwnLoad(const OwnLoad& own, const EstimateSettings& settings, Instant now);
  void observePower(const Node& declared, const NodeReadings& readings, const OwnLoad& own);
  void correctCurve(const PowerCurve& declared, double utilization, double scale);
  double correctedWatts(double declaredWatts) const;

  bool down_ = false;
  std::optional<Instant> silentSince_;
  /// Each load that we had there, and until when.
  std::deque<std::pair<OwnLoad, Instant>> ownLoads_;

  /// Load that is not ours, as a share of the node.
  std::optional<double> foreignCpu_;
  std::optional<double> foreignMemory_;
  RecentMedian cpuMedian_;
  RecentMedian memoryMedian_;

  /// Factors on the declared idle watts, and on the watts above idle. The second is kept apart, or a node that is
  /// hungry only under load would look cheap again each time that it is emptied.
  std::optional<double> idleScale_;
  std::optional<double> loadScale_;
  /// How much evidence stands behind each.
  double idleWeight_ = 0;
  double loadWeight_ = 0;
  bool idleWasSeen_ = false;
  /// The curve that the factors belong to.
  std::vector<double> declaredWatts_;
  RecentMedian scaleMedian_;
  bool lastSeenIdle_ = false;
  std::string powerObjection_;
};

}  // namespace wattshed
