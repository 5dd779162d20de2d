#include "cli/cores.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>

#include "placement/strategy.h"

namespace wattshed {
namespace {

/// Infinite where the folder sets none, which reads "max" in version 2 of cgroups and -1 in version 1.
double quotaCores(const std::filesystem::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : HUGE_VAL;
}

}  // namespace

int grantedCores() {
  double cores = usableCores();
  std::ifstream groups("/proc/self/cgroup");
  // Each line is ID:CONTROLLERS:PATH, with no controllers in version 2.
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    std::filesystem::path folder = std::filesystem::path("/sys/fs/cgroup") / controllers;
    cores = std::min(cores, quotaCores(folder));
    for (const std::filesystem::path& part : std::filesystem::path(path).relative_path()) {
      cores = std::min(cores, quotaCores(folder /= part));
    }
  }
  // Rounded down, since a throttled thread would overrun the budget.
  return std::max(static_cast<int>(cores), 1);
}

}  // namespace wattshed
