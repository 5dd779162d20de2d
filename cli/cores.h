#pragma once

namespace wattshed {

/// The cores that this process is given: its affinity, and the CPU quota of its cgroup and of those above it.
int grantedCores();

}  // namespace wattshed
