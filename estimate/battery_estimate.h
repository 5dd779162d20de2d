#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

#include "estimate/estimate_settings.h"
#include "estimate/recent_median.h"
#include "model/fleet.h"
#include "model/readings.h"

namespace wattshed {

/// A waning battery's node takes no new tasks, and a low one's gives up those that it has.
enum class BatteryState : std::uint8_t { Fine, Waning, Low };
constexpr std::array<std::string_view, 3> kBatteryStateNames{"fine", "waning", "low"};

struct BatteryStatus {
  double charge = 0;
  double reserve = 0;
  bool draining = false;
  /// Known while it drains at a known pace.
  std::optional<Seconds> untilReserve{};
  BatteryState state = BatteryState::Fine;
};

/// When a node's battery will be down to its reserve. If readings stop while it drains, it is taken to drain on.
class BatteryEstimate {
 public:
  void observe(const Node& declared, const NodeReadings& readings, const EstimateSettings& settings, Instant now);
  /// Empty until a charge has been read.
  const std::optional<BatteryStatus>& status() const { return status_; }

  Value save() const;
  static BatteryEstimate restored(const Field& saved);

 private:
  void read(const Node& declared, const NodeReadings& readings, Instant now);
  void judge(const EstimateSettings& settings, Instant now);

  std::optional<BatteryStatus> status_;
  RecentMedian median_;
  /// The charge of the last minutes.
  std::deque<std::pair<Instant, double>> history_;
  /// The share of a full charge that goes in a second.
  double pace_ = 0;
  std::optional<Instant> observedAt_;
  std::optional<Instant> readAt_;
  std::optional<Instant> suppliedSince_;
};

}  // namespace wattshed
