#pragma once

#include <string_view>

#include "controller/memory.h"
#include "controller/settings.h"
#include "controller/snapshot.h"

namespace wattshed {

/// Follows which nodes fail, come back and stand idle.
void trackNodes(const Snapshot& snapshot, Memory& memory, const ControlSettings& settings, Instant now);

/// The fleet as strategies may use it: a node that is drained or whose battery is low holds nothing, and one that is
/// on probation or whose battery is waning takes nothing new.
Fleet usableFleet(const Snapshot& snapshot, const Memory& memory, Instant now);

/// ready, down, off, drained, battery-low, probation or cordoned.
std::string_view stateOf(const Node& node, const Snapshot& snapshot, const Memory& memory, Instant now);

bool isSafeToSwitchOff(const NodeMemory& node, const ControlSettings& settings, Instant now);
inline bool isWanted(const NodeMemory& node, Instant now) { return node.off && now < node.wantedUntil; }

}  // namespace wattshed
