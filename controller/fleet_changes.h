#pragma once

#include <optional>

#include "controller/decision.h"
#include "model/fleet.h"

namespace wattshed {

/// The weightiest difference that is worth a review: a node gone or come, or free resources, watts or a latency that
/// have drifted by more than `share`.
std::optional<Cause> findChange(const Fleet& before, const Fleet& after, double share);

}  // namespace wattshed
