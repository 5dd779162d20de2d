#include "estimate/zone_estimates.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wattshed {
namespace {

constexpr Seconds kSunshineMemory{300};

}  // namespace

void ZoneEstimates::observe(const Fleet& declared, const std::map<std::string, ZoneReadings>& readings, Instant now) {
  const double weight = 1 - std::exp(-(now - std::exchange(observedAt_, now).value_or(now)) / kSunshineMemory);
  std::map<std::string, Zone> zones;
  for (const Zone& zone : declared.zones) zones.emplace(zone.name, zone);
  for (const Node& node : declared.nodes) zones.try_emplace(node.zone);
  std::erase_if(zones_, [&](const auto& entry) { return !zones.contains(entry.first); });

  const auto readingsOf = [&](const std::string& name) {
    return readings.contains(name) ? readings.at(name) : ZoneReadings{};
  };
  for (const auto& [name, zone] : zones) {
    const ZoneReadings seen = readingsOf(name);
    const auto intensity = seen.gramsPerKWh ? seen.gramsPerKWh : readingsOf(zone.grid).gramsPerKWh;
    if (!intensity && !seen.solarWatts && !zones_.contains(name)) continue;
    Estimate& estimate = zones_[name];
    if (intensity) estimate.gramsPerKWh = intensity->value;
    if (!seen.solarWatts && !estimate.solarWatts) continue;
    const double watts = seen.solarWatts ? std::max(0.0, seen.solarWatts->value) : zone.solarWatts;
    estimate.solarWatts = std::lerp(estimate.solarWatts.value_or(watts), watts, weight);
  }
}

void ZoneEstimates::applyTo(Fleet& fleet) const {
  for (const auto& [name, estimate] : zones_) {
    auto zone = std::ranges::find(fleet.zones, name, &Zone::name);
    if (zone == fleet.zones.end()) zone = fleet.zones.insert(zone, {name});
    if (estimate.gramsPerKWh) zone->gramsPerKWh = estimate.gramsPerKWh;
    zone->solarWatts = estimate.solarWatts.value_or(zone->solarWatts);
  }
}

Value ZoneEstimates::save() const {
  Value out = Value::map();
  for (const auto& [name, estimate] : zones_) out.set(name, estimate.gramsPerKWh);
  return out;
}

void ZoneEstimates::restore(const Field& saved) {
  for (const Field& entry : saved.entries()) zones_[entry.key()].gramsPerKWh = entry.number();
}

}  // namespace wattshed
