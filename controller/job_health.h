#pragma once

#include <vector>

#include "controller/memory.h"
#include "controller/settings.h"
#include "controller/snapshot.h"

namespace wattshed {

struct ThroughputVerdict {
  /// It delivers less than is asked of it, as far as can be told.
  bool fallsShort = false;
  /// And less than minThroughput.
  bool inBreach = false;
  /// Well enough to leave performance mode. With throughput unknown, none of the three holds.
  bool healthy = false;
};

/// Offered load, backpressure or lag tell a starved job from a quiet source. With throughput alone they look the same.
ThroughputVerdict judgeThroughput(const JobView& job, bool lagGrows);

/// Whether the job has just moved, or is about to, so that its readings tell of the restart.
bool isSettling(const JobView& job, const JobMemory& memory, Instant now);

/// Follows the job's placement, whether its engine applies it, and its throughput. Adds a decision when it drifts.
void trackJob(const JobView& job, JobMemory& memory, const ControlSettings& settings, Now now,
              std::vector<Decision>& notes);

}  // namespace wattshed
