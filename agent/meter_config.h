#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "agent/meter.h"
#include "model/field.h"

namespace wattshed {

struct InstalledMeter {
  /// Its type, and a number after it from the second of that type on.
  std::string name{};
  Scope scope = Scope::Wall;
  std::unique_ptr<Meter> meter{};
  /// Tells one plug from another across the fleet, so that none is counted for two nodes. Empty for built-in meters.
  std::string id{};
};

/// From the keys `meters` and `detect`: the meters for this node, and those that `sysfs` shows. Paths are relative to
/// `folder`.
std::vector<InstalledMeter> readMeters(const Field& root, const std::string& node, const std::filesystem::path& folder,
                                       const std::filesystem::path& sysfs);

}  // namespace wattshed
