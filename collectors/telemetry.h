#pragma once

#include <memory>
#include <vector>

#include "collectors/config.h"
#include "collectors/source.h"
#include "model/fleet.h"
#include "model/stream_job.h"

namespace wattshed {

/// All configured sources together. One thread at a time, but for `cancel`.
class Telemetry {
 public:
  explicit Telemetry(TelemetryConfig config);

  Readings collect(const Fleet& fleet, const std::vector<const StreamJob*>& jobs);
  void cancel();

 private:
  TelemetryConfig config_;
  std::vector<std::unique_ptr<Source>> sources_;
};

/// Sets `blindBecause` where the fault is more likely in the observer than in the fleet, and then drops the node
/// readings, so that no node is taken for dead.
void judgeSight(Readings& readings);

}  // namespace wattshed
