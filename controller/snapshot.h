#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controller/catalog.h"
#include "estimate/demand_estimator.h"
#include "estimate/fleet_estimator.h"
#include "model/node_sets.h"
#include "model/readings.h"

namespace wattshed {

struct JobView {
  std::string id{};
  std::shared_ptr<const JobRecord> record{};
  /// With the controller's defaults filled in.
  ControlPolicy policy{};
  /// Reports over collected readings.
  JobReadings readings{};
  Demand demand{};
  /// As its adapter reports them. A job that reports neither is taken to run as placed.
  std::optional<std::int64_t> runningRevision{};
  std::optional<Assignments> running{};

  const JobSpec& spec() const { return record->job.spec; }
  /// Null before the first.
  const Placement* placement() const { return record->placement ? &*record->placement : nullptr; }

  bool runsAsPlaced() const {
    if (placement() == nullptr) return true;
    if (!running) return !runningRevision || runningRevision == placement()->revision;
    const Assignments& desired = placement()->assignments();
    if (placement()->spec.granularity == Granularity::Operator) return hasTheSameNodeSets(*running, desired);
    return *running == desired ||
           (tasksLeftBehind(*running, desired).empty() && tasksLeftBehind(desired, *running).empty());
  }

  /// Where its tasks are, as far as is known.
  const Assignments& whereabouts() const {
    static const Assignments nowhere;
    if (running) return *running;
    return placement() != nullptr ? placement()->assignments() : nowhere;
  }

  /// The job that its placement is for, with the CPU that it is expected to use now.
  JobSpec expectedSpec() const {
    if (placement() != nullptr && !record->placedAsSpecified()) return placement()->spec;
    JobSpec expected = spec();
    for (std::size_t op = 0; op < expected.operators.size(); ++op) {
      expected.operators[op].cpu = demand.operators[op].expectedCpu;
    }
    return expected;
  }
};

/// All that a decision rests on.
struct Snapshot {
  std::shared_ptr<const Inventory> inventory = std::make_shared<Inventory>();
  /// The inventory's pool, as the readings show it to be.
  std::shared_ptr<const Fleet> fleet = std::make_shared<Fleet>();
  std::shared_ptr<const Readings> readings = std::make_shared<Readings>();
  std::vector<JobView> jobs{};
  /// By node.
  std::shared_ptr<const Insights> insights = std::make_shared<Insights>();

  bool blind() const { return !readings->blindBecause.empty(); }
  const NodeInsight& insight(const std::string& node) const {
    static const NodeInsight none;
    const auto found = insights->find(node);
    return found == insights->end() ? none : found->second;
  }
  BatteryState batteryState(const std::string& node) const {
    const auto& battery = insight(node).battery;
    return battery ? battery->state : BatteryState::Fine;
  }
  /// Null if there is none.
  const JobView* job(const std::string& id) const {
    for (const JobView& each : jobs) {
      if (each.id == id) return &each;
    }
    return nullptr;
  }
};

}  // namespace wattshed
