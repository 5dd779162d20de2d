#pragma once

#include <vector>

#include "controller/board.h"

namespace wattshed {

/// Orders the moves of a plan for several jobs so that each fits once those before it are done. Where jobs wait for
/// each other's room, one is first parked somewhere else, and so moves twice. Jobs that stay where they are get no
/// step, nor do those for which no order exists. The board is left after the last step.
std::vector<Step> orderSteps(Board& board, std::vector<Step> targets);

}  // namespace wattshed
