#pragma once

#include <string>

#include "controller/controller.h"

namespace wattshed {

/// What is wrong with the job and could not be put right, or empty. The view may be older than the record.
std::string problemOf(const JobRecord& record, const View& view);

/// The network latency of its placement with the links as they are now; absent if it has none or is cut.
std::optional<double> currentLatencyMs(const JobView& job, const Checker& checker);
bool isOverBound(const Placement& placement, double latencyMs);

/// Precondition: the job has a placement.
Value writePlacement(const JobRecord& record, const View& view);
/// The manifest, with a `status`. `checker` is for the view's fleet.
Value writeJobWithStatus(const JobRecord& record, const View& view, const Checker& checker, Instant now);

}  // namespace wattshed
