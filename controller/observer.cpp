#include "controller/observer.h"

#include <algorithm>

namespace wattshed {
namespace {

/// More than any node has.
constexpr double kAnyAmountOfCpu = 1e9;

/// A job that is behind takes whatever CPU it can get, so that none of the load on its nodes can be put down to others.
bool mayBeBehind(const JobView& job) {
  const JobReadings& seen = job.readings;
  if (seen.backpressure) return seen.backpressure->value > 0;
  return seen.throughput && seen.throughput->value < job.spec().minThroughput;
}

void addOwnLoad(const JobView& job, std::map<std::string, OwnLoad>& loads) {
  const JobSpec expected = job.expectedSpec();
  const bool current = job.record->placedAsSpecified();
  const double boost = job.placement() != nullptr ? job.placement()->arrangement.boost : 1;
  for (std::size_t index = 0; index < expected.operators.size(); ++index) {
    const Operator& op = expected.operators[index];
    const auto nodes = job.whereabouts().find(op.name);
    if (nodes == job.whereabouts().end()) continue;
    const std::optional<double> used = current ? job.demand.operators[index].usedCpu : std::nullopt;
    const double unmeasured = mayBeBehind(job) ? kAnyAmountOfCpu : op.cpu * boost;
    for (const std::string& node : nodes->second) {
      loads[node].least += {std::min(op.cpu, used.value_or(op.cpu)), op.memory};
      loads[node].most += {std::max(op.cpu, used.value_or(unmeasured)), op.memory};
    }
  }
}

}  // namespace

JobView Observer::viewOf(const std::shared_ptr<const JobRecord>& record, const Readings& readings, const Report* report,
                         Now now) const {
  JobView job{record->job.id(), record, record->job.spec.control.over(settings_.policy)};
  const Instant oldest = now.at - settings_.reportLifetime;
  if (const auto collected = readings.jobs.find(job.id); collected != readings.jobs.end()) {
    overlay(job.readings, collected->second, oldest);
    job.readings.rejected = collected->second.rejected;
  }
  if (report != nullptr) {
    overlay(job.readings, report->readings, oldest);
    job.runningRevision = report->revision;
    job.running = report->assignments;
  }
  return job;
}

Snapshot Observer::observe(const Catalog& catalog, const std::shared_ptr<const Readings>& readings,
                           const std::map<std::string, Report>& reports, const std::set<std::string>& settling,
                           Now now) {
  const Fleet& pool = catalog.inventory->pool.fleet;
  const Checker nodes(pool);
  Snapshot snapshot{.inventory = catalog.inventory, .readings = readings};
  std::map<std::string, OwnLoad> ownLoads;
  std::set<std::string> origins;
  for (const auto& record : catalog.jobs) {
    const auto report = reports.find(record->job.id());
    JobView& job =
        snapshot.jobs.emplace_back(viewOf(record, *readings, report == reports.end() ? nullptr : &report->second, now));
    DemandEstimator& demand = demands_[job.id];
    demand.observe(job.spec(), job.whereabouts(), nodes, job.readings, job.policy, settling.contains(job.id));
    job.demand = demand.demand(job.spec(), job.policy);
    addOwnLoad(job, ownLoads);
    for (const Operator& op : job.spec().operators) origins.insert(op.origin);
  }
  std::erase_if(demands_, [&](const auto& entry) { return snapshot.job(entry.first) == nullptr; });

  if (std::exchange(lastReadings_, readings) != readings) fleet_.observe(pool, *readings, ownLoads, origins, now.at);
  const auto insights = std::make_shared<Insights>();
  snapshot.fleet = std::make_shared<const Fleet>(fleet_.applyTo(pool, insights.get()));
  snapshot.insights = insights;
  return snapshot;
}

Value Observer::save() const {
  Value demands = Value::map();
  for (const auto& [id, demand] : demands_) demands.set(id, demand.save());
  return Value::map({{"fleet", fleet_.save()}, {"demand", demands}});
}

void Observer::restore(const Field& saved, bool hasTelemetry) {
  if (hasTelemetry) fleet_.restore(saved["fleet"]);
  for (const Field& entry : saved["demand"].entries()) demands_[entry.key()] = DemandEstimator::restored(entry);
}

}  // namespace wattshed
