#include "model/device_profiles.h"

#include <algorithm>
#include <array>

namespace wattshed {
namespace {

struct Profile {
  std::string_view name;
  double idleWatts;
  double peakWatts;
};

// Table I of Trihinas et al., "Energy-Aware Streaming Analytics Job Scheduling for Edge Computing".
constexpr std::array kProfiles{Profile{"raspberry-pi-4", 4, 8}, Profile{"jetson-orin-nano", 7, 14},
                               Profile{"jetson-agx-orin", 18, 40}, Profile{"poweredge-r610", 175, 330}};

}  // namespace

PowerCurve readDeviceProfile(const Field& name) {
  std::array<std::string_view, kProfiles.size()> names;
  std::ranges::transform(kProfiles, names.begin(), &Profile::name);
  const Profile& profile = kProfiles.at(name.oneOf(names));
  return {.watts = {profile.idleWatts, profile.peakWatts}, .profile = std::string(profile.name)};
}

}  // namespace wattshed
