#include "estimate/link_estimates.h"

#include <algorithm>
#include <cmath>

#include "model/link_table.h"

namespace wattshed {
namespace {

/// A plan often sits right at its latency bound. If jitter took it over, a far dearer one would be chosen.
double ignoringJitter(double known, double measured) {
  constexpr double kJitter = 0.05;
  return std::abs(measured - known) <= kJitter * measured ? known : measured;
}

}  // namespace

void LinkEstimates::observe(const std::vector<ProbeReading>& probes, const std::set<std::string>& places,
                            const std::set<std::string>& silent, const EstimateSettings& settings, Instant now) {
  std::erase_if(directions_, [&](const auto& entry) {
    return !places.contains(entry.first.first) || !places.contains(entry.first.second);
  });
  for (auto& [ends, direction] : directions_) {
    if (silent.contains(ends.first) || silent.contains(ends.second)) direction = {.latencyMs = direction.latencyMs};
  }
  std::set<std::string> workingProbers;
  for (const ProbeReading& probe : probes) {
    if (probe.latencyMs.value != kUnreachable) workingProbers.insert(probe.from);
  }
  for (const ProbeReading& probe : probes) {
    if (silent.contains(probe.from) || silent.contains(probe.to)) continue;
    Direction& direction = directions_[{probe.from, probe.to}];
    if (probe.latencyMs.value != kUnreachable) {
      const double measured = direction.median.add(probe.latencyMs.value, probe.latencyMs.takenAt);
      direction.latencyMs = ignoringJitter(direction.latencyMs.value_or(measured), measured);
      direction.cut = false;
      direction.failingSince.reset();
    } else if (direction.latencyMs || workingProbers.contains(probe.from)) {
      // A prober that has never reached anything more likely lacks a permission than a network.
      if (!direction.failingSince) direction.failingSince = now;
      direction.cut = direction.cut || now - *direction.failingSince >= settings.downAfter;
    }
  }
}

void LinkEstimates::applyTo(Fleet& fleet) const {
  if (directions_.empty()) return;
  std::map<std::pair<std::string, std::string>, double> measured;
  double worstMs = fleet.fallbackLatencyMs();
  const LinkTable declared(fleet);
  for (const auto& [ends, direction] : directions_) {
    const double declaredMs = declared.latencyMs(ends.first, ends.second);
    if ((!direction.cut && !direction.latencyMs) || declaredMs == kUnreachable) {
      continue;
    }
    double& latencyMs = measured[std::minmax(ends.first, ends.second)];
    latencyMs = direction.cut ? kUnreachable : std::max(latencyMs, ignoringJitter(declaredMs, *direction.latencyMs));
    worstMs = std::max(worstMs, direction.latencyMs.value_or(0));
  }
  if (!fleet.defaultLatencyMs) fleet.defaultLatencyMs = worstMs;
  std::erase_if(fleet.links, [&](const Link& link) { return measured.contains(std::minmax(link.a, link.b)); });
  for (const auto& [ends, latencyMs] : measured) fleet.links.push_back({ends.first, ends.second, latencyMs});
}

Value LinkEstimates::save() const {
  Value out = Value::list();
  for (const auto& [ends, direction] : directions_) {
    out.push(Value::map(
        {{"from", ends.first}, {"to", ends.second}, {"latencyMs", direction.latencyMs}, {"cut", direction.cut}}));
  }
  return out;
}

void LinkEstimates::restore(const Field& saved) {
  for (const Field& item : saved.items()) {
    Direction& direction = directions_[{item["from"].name(), item["to"].name()}];
    if (const auto latency = item.find("latencyMs")) direction.latencyMs = latency->number();
    direction.cut = item["cut"].flag();
  }
}

}  // namespace wattshed
