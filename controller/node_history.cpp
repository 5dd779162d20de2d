#include "controller/node_history.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace wattshed {
namespace {

constexpr Seconds kFailureMemory{6 * 3600};
constexpr int kMaxDoublings = 5;
/// With more foreign load than this, a node is somebody's, and not ours to offer for switching off.
constexpr double kForeignUse = 0.15;

/// Nodes that hold, or are about to hold, a task, or that a job reads from.
std::set<std::string> neededNodes(const Snapshot& snapshot, const Memory& memory) {
  std::set<std::string> needed;
  const auto add = [&](const Assignments& assignments) {
    for (const auto& entry : assignments) needed.insert(entry.second.begin(), entry.second.end());
  };
  for (const JobView& job : snapshot.jobs) {
    if (job.running) add(*job.running);
    if (job.placement() != nullptr) add(job.placement()->assignments());
    for (const Operator& op : job.spec().operators) needed.insert(op.origin);
  }
  for (const Step& step : memory.queue) add(step.arrangement.assignments);
  return needed;
}

void noteReturn(NodeMemory& node, const ControlSettings& settings, Instant now) {
  std::erase_if(node.failures, [&](Instant failure) { return now - failure > kFailureMemory; });
  const int repeats = static_cast<int>(node.failures.size()) - 1;
  if (repeats > 0 && !node.off) {
    node.probationUntil = now + settings.rejoinDelay * std::ldexp(1, std::min(repeats - 1, kMaxDoublings));
  }
  node.off = false;
}

}  // namespace

void trackNodes(const Snapshot& snapshot, Memory& memory, const ControlSettings& settings, Instant now) {
  const std::set<std::string> needed = neededNodes(snapshot, memory);
  std::set<std::string_view> present;
  for (const Node& node : snapshot.fleet->nodes) {
    present.insert(node.name);
    const auto [entry, isNew] = memory.nodes.try_emplace(node.name);
    NodeMemory& history = entry->second;
    if (node.down && !history.down) {
      const bool unneeded = !needed.contains(node.name) && now >= history.probationUntil;
      history.off = unneeded && (isNew || node.power.standbyWatts || isSafeToSwitchOff(history, settings, now));
      if (!history.off) history.failures.push_back(now);
    } else if (!node.down && history.down) {
      noteReturn(history, settings, now);
    }
    history.down = node.down;
    history.idle.update(
        !node.down && !needed.contains(node.name) && node.utilization(0) <= kForeignUse && !snapshot.blind(), now);
  }
  // A node that an engine stops reporting has failed as well, and must not come back with a clean record.
  for (auto& [name, history] : memory.nodes) {
    if (present.contains(name) || history.down) continue;
    history = {.down = true, .failures = history.failures};
    history.failures.push_back(now);
  }
  std::erase_if(memory.nodes, [&](const auto& entry) {
    const std::vector<Instant>& failures = entry.second.failures;
    return !present.contains(entry.first) && (failures.empty() || now - failures.back() > kFailureMemory);
  });
}

Fleet usableFleet(const Snapshot& snapshot, const Memory& memory, Instant now) {
  Fleet fleet = *snapshot.fleet;
  for (Node& node : fleet.nodes) {
    const BatteryState battery = snapshot.batteryState(node.name);
    node.down = node.down || snapshot.inventory->drained.contains(node.name) || battery == BatteryState::Low;
    node.cordoned = node.cordoned || battery == BatteryState::Waning || now < memory.nodes.at(node.name).probationUntil;
  }
  return fleet;
}

std::string_view stateOf(const Node& node, const Snapshot& snapshot, const Memory& memory, Instant now) {
  const auto history = memory.nodes.find(node.name);
  const bool known = history != memory.nodes.end();
  if (node.down) return known && history->second.off ? "off" : "down";
  if (snapshot.inventory->drained.contains(node.name)) return "drained";
  if (snapshot.batteryState(node.name) == BatteryState::Low) return "battery-low";
  if (known && now < history->second.probationUntil) return "probation";
  return node.cordoned ? "cordoned" : "ready";
}

bool isSafeToSwitchOff(const NodeMemory& node, const ControlSettings& settings, Instant now) {
  return node.idle.lasted(settings.switchOffAfter, now);
}

}  // namespace wattshed
