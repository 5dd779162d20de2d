// Whom each node's agent probes.
#pragma once

#include <string>
#include <vector>

#include "controller/snapshot.h"

namespace wattshed {

struct Peer {
  /// A node or a zone.
  std::string name{};
  std::string address{};
};

/// In a small fleet, every other node that has an agent. In a large one, a few of its own zone and one in each of some
/// other zones, chosen so that the zone's nodes cover different ones. Then the origins of jobs, and the far ends of its
/// cut links, which would otherwise never be seen to heal. Each of the three parts is bounded.
std::vector<Peer> peersOf(const Snapshot& snapshot, const Node& node);

}  // namespace wattshed
