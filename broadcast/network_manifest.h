#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broadcast/query_network.h"
#include "model/manifests.h"

namespace wattshed::broadcast {

/// Throws InputError, also for an unknown input or query and for a cycle.
QueryNetwork readNetwork(const Field& manifest, std::vector<std::string>& warnings);
Value writeNetwork(const QueryNetwork& network);

Organization readOrganization(const Field& name);

/// Manifests that may also hold a QueryNetwork, which then lands in `network`. Both must stay where they are.
void acceptNetwork(Manifests& manifests, std::optional<QueryNetwork>& network);

}  // namespace wattshed::broadcast
