// What each millisecond costs in watts. Each point is an `optimize` plan with all jobs under one latency bound, which
// stands in for their own.
#pragma once

#include "placement/plan.h"

namespace wattshed {

/// Plans in order of rising `worstLatencyMs` and falling watts, from the fastest found to the most frugal. The budget
/// or work limit is for all of them together. If some job has no placement, the result is that one incomplete plan.
std::vector<Plan> paretoFront(const Fleet& fleet, std::span<const JobRequest> requests, const SearchOptions& options);

Value writeFront(std::span<const Plan> front, const Fleet& fleet, std::span<const JobRequest> requests);

}  // namespace wattshed
