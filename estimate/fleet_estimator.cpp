#include "estimate/fleet_estimator.h"

namespace wattshed {

void FleetEstimator::observe(const Fleet& declared, const Readings& readings, const std::map<std::string, OwnLoad>& own,
                             const std::set<std::string>& origins, Instant now) {
  std::set<std::string> places = origins;
  for (std::string& place : declared.places()) places.insert(std::move(place));
  std::erase_if(nodes_, [&](const auto& entry) { return !places.contains(entry.first); });

  static const NodeReadings nothing;
  std::set<std::string> silent;
  for (const Node& each : declared.nodes) {
    const auto found = readings.nodes.find(each.name);
    const NodeReadings& seen = found == readings.nodes.end() ? nothing : found->second;
    const auto load = own.find(each.name);
    nodes_[each.name].observe(each, seen, load == own.end() ? OwnLoad{} : load->second, settings_, now);
    if (seen.up && seen.up->value == 0) silent.insert(each.name);
  }
  links_.observe(readings.probes, places, silent, settings_, now);
}

Fleet FleetEstimator::applyTo(Fleet declared) const {
  for (Node& each : declared.nodes) {
    if (const auto estimate = nodes_.find(each.name); estimate != nodes_.end()) estimate->second.applyTo(each);
  }
  links_.applyTo(declared);
  return declared;
}

std::map<std::string, std::string> FleetEstimator::powerObjections() const {
  std::map<std::string, std::string> objections;
  for (const auto& [name, estimate] : nodes_) {
    if (!estimate.powerObjection().empty()) objections[name] = estimate.powerObjection();
  }
  return objections;
}

Value FleetEstimator::save() const {
  Value nodes = Value::map();
  for (const auto& [name, estimate] : nodes_) nodes.setIfAny(name, estimate.save());
  return Value::map({{"nodes", nodes}, {"links", links_.save()}});
}

void FleetEstimator::restore(const Field& saved) {
  for (const Field& entry : saved["nodes"].entries()) nodes_[entry.key()] = NodeEstimate::restored(entry);
  links_.restore(saved["links"]);
}

}  // namespace wattshed
