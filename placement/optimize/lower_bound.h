#pragma once

#include "placement/optimize/effort.h"
#include "placement/optimize/score.h"

namespace wattshed::optimize {

/// Watts that no valid seating within these latency limits undercuts. `reachedWatts` are those of one such seating.
/// Whatever the effort, it is at least the fluid bound.
double lowerBound(const Instance& instance, std::span<const double> limitsMs, double reachedWatts, Effort& effort);

}  // namespace wattshed::optimize
