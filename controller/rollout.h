#pragma once

#include <vector>

#include "controller/board.h"

namespace wattshed {

/// A placement to store, and the decision to log once that is done. Neither has its revision yet.
struct Publication {
  Placement placement{};
  Decision decision{};
};

/// Takes from the queue, in order, the steps whose room is really free, each checked against the fleet as it is now.
/// A step waits while another job's tasks still run there. If one has become invalid, or waits too long, the rest are
/// dropped with it, and their jobs are planned again.
std::vector<Publication> releaseSteps(const Situation& situation, Memory& memory, std::vector<Decision>& notes);

}  // namespace wattshed
