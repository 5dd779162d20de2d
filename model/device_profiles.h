#pragma once

#include <optional>
#include <string_view>

#include "model/fleet.h"

namespace wattshed {

/// The built-in curve that the field names.
PowerCurve readDeviceProfile(const Field& name);
/// The one for a machine that its firmware describes like this: "Raspberry Pi 4 Model B Rev 1.4".
std::optional<PowerCurve> deviceProfileFor(std::string_view description);

}  // namespace wattshed
