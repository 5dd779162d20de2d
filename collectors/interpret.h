#pragma once

#include <span>

#include "collectors/directory.h"
#include "model/readings.h"

namespace wattshed {

/// Matches samples to their subjects and judges them. A reading is dropped whole, with its reason, if any of its
/// series is NaN or absurd, or if all are stale. Several series make one reading: a job's rates add up; of all else
/// the greatest counts. Of several exporters, the one whose watts cover the most counts, and else the first. Round
/// trips are halved.
Readings interpret(std::span<const Sample> samples, const Directory& directory, Seconds maxAge, Instant now);

}  // namespace wattshed
