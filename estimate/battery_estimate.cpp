#include "estimate/battery_estimate.h"

#include <algorithm>

namespace wattshed {
namespace {

/// Gauges move in whole percent, so a pace takes minutes to show.
constexpr Seconds kHistory{600};
constexpr Seconds kLeastHistory{120};
/// Tasks that came within so many leads of the reserve would have to leave again too soon.
constexpr double kWaningLeads = 3;
/// A low battery is trusted again once it has this much over its reserve, or has been supplied for this long.
constexpr double kRecharge = 0.15;
constexpr Seconds kSteadySupply{3600};

}  // namespace

void BatteryEstimate::observe(const Node& declared, const NodeReadings& readings, const EstimateSettings& settings,
                              Instant now) {
  const Seconds elapsed = now - std::exchange(observedAt_, now).value_or(now);
  if (readings.batteryCharge) {
    read(declared, readings, now);
  } else if (status_ && status_->draining) {
    status_->charge = std::max(0.0, status_->charge - pace_ * elapsed.count());
  }
  if (!status_) return;
  // Without this, a node whose battery was taken out would be shut out for good.
  const bool outlivedIt = !readings.batteryCharge && readings.cpu && now - readAt_.value_or(now) > kSteadySupply;
  if (outlivedIt && (status_->charge == 0 || pace_ == 0)) {
    *this = {};
    return;
  }
  if (readings.batteryCharge || !readAt_) readAt_ = now;
  status_->reserve = declared.battery.value_or(Battery{}).reserve;
  judge(settings, now);
}

void BatteryEstimate::read(const Node& declared, const NodeReadings& readings, Instant now) {
  if (!status_) status_.emplace();
  const double charge = status_->charge = median_.add(readings.batteryCharge->value, readings.batteryCharge->takenAt);
  if (history_.empty() || now - history_.back().first >= kLeastHistory / 12) history_.emplace_back(now, charge);
  while (now - history_.front().first > kHistory) history_.pop_front();
  const auto& [then, before] = history_.front();
  pace_ = now - then >= kLeastHistory ? std::max(0.0, before - charge) / (now - then).count() : 0;
  // With nothing to say otherwise, only a charge that rises is not being drained.
  const double reserve = declared.battery.value_or(Battery{}).reserve;
  status_->draining =
      readings.onBattery ? readings.onBattery->value > 0 : charge < before || (charge == before && charge <= reserve);

  // A change of load shows in the watts at once, and in the charge only later.
  std::optional<double> wattHours = declared.battery ? declared.battery->wattHours : std::nullopt;
  if (readings.batteryWattHours) wattHours = readings.batteryWattHours->value;
  if (!wattHours) return;
  const double modelled = readings.cpu ? declared.power.at(readings.cpu->value) : declared.power.peak();
  pace_ = std::max(pace_, (readings.watts ? readings.watts->value : modelled) / (*wattHours * 3600));
}

void BatteryEstimate::judge(const EstimateSettings& settings, Instant now) {
  BatteryStatus& status = *status_;
  const double spare = status.charge - status.reserve;
  const double lead = status.draining ? pace_ * settings.batteryLead.count() : 0;
  status.untilReserve.reset();
  if (status.draining && pace_ > 0) status.untilReserve = Seconds(std::max(0.0, spare) / pace_);
  suppliedSince_ = status.draining ? std::nullopt : std::optional(suppliedSince_.value_or(now));

  const bool recharged = spare > kWaningLeads * lead + (status.draining ? 2 : 1) * kRecharge;
  const bool supplied = suppliedSince_ && now - *suppliedSince_ >= kSteadySupply;
  if (status.state == BatteryState::Low && !recharged && !supplied) return;
  if (status.draining && spare <= lead) {
    status.state = BatteryState::Low;
  } else if (status.draining && spare <= kWaningLeads * lead) {
    status.state = BatteryState::Waning;
  } else if (!status.draining || recharged) {
    status.state = BatteryState::Fine;
  }
}

Value BatteryEstimate::save() const {
  if (!status_ || status_->state != BatteryState::Low) return Value::map();
  return Value::map({{"charge", rounded(status_->charge, 2)}, {"draining", status_->draining}});
}

BatteryEstimate BatteryEstimate::restored(const Field& saved) {
  BatteryEstimate estimate;
  estimate.status_ = {
      .charge = saved["charge"].number(0, 1), .draining = saved["draining"].flag(), .state = BatteryState::Low};
  return estimate;
}

}  // namespace wattshed
