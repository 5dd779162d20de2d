// `plan` and `compare` for a QueryNetwork. Both return the exit status.
#pragma once

#include "broadcast/query_network.h"
#include "cli/command.h"

namespace wattshed {

int planNetwork(const Arguments& arguments, broadcast::QueryNetwork network);
int compareOnNetwork(const Arguments& arguments, broadcast::QueryNetwork network);

}  // namespace wattshed
