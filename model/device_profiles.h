#pragma once

#include "model/fleet.h"

namespace wattshed {

/// The built-in curve that the field names.
PowerCurve readDeviceProfile(const Field& name);

}  // namespace wattshed
