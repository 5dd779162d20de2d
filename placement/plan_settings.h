// Settings of a plan that both the command line and the REST API take.
#pragma once

#include <span>

#include "placement/strategy.h"

namespace wattshed {

Strategy readStrategy(const Field& name);

/// Applies an observed sink throughput, "250" for every job or "JOB=250" for one: under minThroughput, a job is
/// starved.
void applyThroughput(const Field& setting, std::span<JobRequest> requests);
/// Replaces the weights of every job by "RESOURCE,NETWORK,POWER".
void applyWeights(const Field& setting, std::span<JobRequest> requests);

}  // namespace wattshed
