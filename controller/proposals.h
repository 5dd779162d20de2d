#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/board.h"

namespace wattshed {

Proposal makeProposal(const Board& board, std::vector<Step> steps);

/// Why exactly these steps can no longer be taken, if there is a reason.
std::optional<std::string> whyOutOfDate(const Board& board, const Proposal& proposal);

/// With the tasks that would move.
Value writeProposal(const Proposal& proposal, const Snapshot& snapshot);

}  // namespace wattshed
