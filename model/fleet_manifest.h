#pragma once

#include <string>
#include <vector>

#include "model/fleet.h"

namespace wattshed {

/// Appends to `warnings` what is legal but probably not meant.
Fleet readFleet(const Field& manifest, std::vector<std::string>& warnings);
Value writeFleet(const Fleet& fleet);

/// The `power` and `links` parts, which other documents use too.
Value writePower(const PowerCurve& power);
Link readLink(const Field& field);
Value writeLink(const Link& link);

}  // namespace wattshed
