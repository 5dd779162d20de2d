#include "model/device_profiles.h"

#include <algorithm>
#include <array>

namespace wattshed {
namespace {

struct Profile {
  std::string_view name;
  /// A part of what its device tree or DMI table calls it.
  std::string_view described;
  double idleWatts;
  double peakWatts;

  PowerCurve curve() const { return {.watts = {idleWatts, peakWatts}, .profile = std::string(name)}; }
};

constexpr std::array kProfiles{
    // Table I of Trihinas et al., "Energy-Aware Streaming Analytics Job Scheduling for Edge Computing".
    Profile{"raspberry-pi-4", "Raspberry Pi 4", 4, 8}, Profile{"jetson-orin-nano", "Orin Nano", 7, 14},
    Profile{"jetson-agx-orin", "AGX Orin", 18, 40}, Profile{"poweredge-r610", "PowerEdge R610", 175, 330},
    // The ends of the linear fits of PowerJoular (Noureddine et al.) for the 3 B+ rev. 1.3 and the 5 B rev. 1.0.
    Profile{"raspberry-pi-3", "Raspberry Pi 3", 2.0, 5.3}, Profile{"raspberry-pi-5", "Raspberry Pi 5", 4.4, 7.86}};

}  // namespace

PowerCurve readDeviceProfile(const Field& name) {
  std::array<std::string_view, kProfiles.size()> names;
  std::ranges::transform(kProfiles, names.begin(), &Profile::name);
  return kProfiles.at(name.oneOf(names)).curve();
}

std::optional<PowerCurve> deviceProfileFor(std::string_view description) {
  for (const Profile& profile : kProfiles) {
    if (description.find(profile.described) != std::string_view::npos) return profile.curve();
  }
  return std::nullopt;
}

}  // namespace wattshed
