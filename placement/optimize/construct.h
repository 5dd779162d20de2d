// First seatings, made without search. They may overload nodes and miss latency limits.
#pragma once

#include "placement/optimize/state.h"

namespace wattshed::optimize {

/// Seats a job that has no node yet: pinned tasks at home, others where `wanted` has them if they are accepted there
/// (and, with `needsRoom`, fit), and the rest wherever they add least. False if some task is accepted nowhere.
bool seatJob(State& state, JobId job, const Seating& wanted, bool needsRoom);

/// The same for all jobs, from an empty state; every wanted node is taken before any is chosen.
std::optional<Candidate> seatAll(State& state, const Seating& wanted, const Goal& goal);

}  // namespace wattshed::optimize
