#include "estimate/link_estimates.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "model/link_table.h"

namespace wattshed {
namespace {

/// A plan often sits right at its latency bound. If jitter took it over, a far dearer one would be chosen.
double ignoringJitter(double known, double measured) {
  constexpr double kJitter = 0.05;
  return std::abs(measured - known) <= kJitter * measured ? known : measured;
}

using Latencies = std::map<std::pair<std::string, std::string>, double>;

/// A large fleet probes only a sample of its pairs, and the others go by their zones' link. That is the upper quartile
/// of the sample, so that a pair does not look near for want of a probe.
void addZoneLinks(const Fleet& fleet, const LinkTable& declared, Latencies& measured) {
  constexpr std::size_t kLeastSample = 3;
  std::unordered_map<std::string_view, std::string_view> zoneOf;
  for (const Node& node : fleet.nodes) {
    if (!node.zone.empty()) zoneOf.emplace(node.name, node.zone);
  }
  std::map<std::pair<std::string, std::string>, std::vector<double>> samples;
  for (const auto& [ends, latencyMs] : measured) {
    if (!zoneOf.contains(ends.first) || !zoneOf.contains(ends.second)) continue;
    const auto [a, b] = std::minmax(zoneOf.at(ends.first), zoneOf.at(ends.second));
    samples[{std::string(a), std::string(b)}].push_back(latencyMs);
  }
  for (auto& [zones, sample] : samples) {
    const double declaredMs = declared.latencyMs(zones.first, zones.second);
    if (sample.size() < kLeastSample || declaredMs == kUnreachable) continue;
    // A few cut pairs are those nodes' trouble.
    const auto cut = static_cast<std::size_t>(std::ranges::count(sample, kUnreachable));
    std::ranges::sort(sample);
    const double quartile = cut == sample.size() ? kUnreachable : sample[(sample.size() - cut) * 3 / 4];
    measured.try_emplace(zones, quartile == kUnreachable ? quartile : ignoringJitter(declaredMs, quartile));
  }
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
  Latencies measured;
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
  addZoneLinks(fleet, declared, measured);
  if (!fleet.defaultLatencyMs) fleet.defaultLatencyMs = worstMs;
  std::erase_if(fleet.links, [&](const Link& link) { return measured.contains(std::minmax(link.a, link.b)); });
  for (const auto& [ends, latencyMs] : measured) fleet.links.push_back({ends.first, ends.second, latencyMs});
}

Value LinkEstimates::save() const {
  // In a cluster, all that is learned must fit into one object. The worst links are those that must not be forgotten.
  constexpr std::size_t kMostSaved = 3000;
  std::vector<const decltype(directions_)::value_type*> kept;
  kept.reserve(directions_.size());
  for (const auto& entry : directions_) kept.push_back(&entry);
  if (kept.size() > kMostSaved) {
    std::ranges::sort(kept, std::greater(), [](const auto* entry) {
      return std::tie(entry->second.cut, entry->second.latencyMs, entry->first);
    });
    kept.resize(kMostSaved);
  }
  Value out = Value::list();
  for (const auto* entry : kept) {
    const auto& [ends, direction] = *entry;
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
