#pragma once

#include <map>
#include <set>

#include "controller/clock.h"
#include "controller/report.h"
#include "controller/settings.h"
#include "controller/snapshot.h"
#include "estimate/fleet_estimator.h"

namespace wattshed {

/// Builds each Snapshot from the catalog, the readings and the reports, and keeps what they teach. One thread at a
/// time.
class Observer {
 public:
  explicit Observer(const ControlSettings& settings) : settings_(settings), fleet_(settings.estimate) {}

  /// `settling` holds the ids of jobs that have just moved.
  Snapshot observe(const Catalog& catalog, const std::shared_ptr<const Readings>& readings,
                   const std::map<std::string, Report>& reports, const std::set<std::string>& settling, Now now);

  Value save() const;
  /// Without telemetry nothing could ever correct what was learned about nodes, so that is then left out.
  void restore(const Field& saved, bool hasTelemetry);

 private:
  JobView viewOf(const std::shared_ptr<const JobRecord>& record, const Readings& readings, const Report* report,
                 Now now) const;

  ControlSettings settings_;
  FleetEstimator fleet_;
  std::map<std::string, DemandEstimator> demands_;
  std::shared_ptr<const Readings> lastReadings_;
};

}  // namespace wattshed
