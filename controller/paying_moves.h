#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "controller/board.h"

namespace wattshed {

/// With the carbon objective, all watts here are those of CarbonAccount::burden.
struct Appraisal {
  double savedWatts = 0;
  /// What the move must save, and by how much it does better, latency counted in watts.
  double hurdleWatts = 0;
  double surplus = 0;
  std::string summary{};
};

struct PayingMoves {
  std::vector<Step> steps{};
  double surplus = 0;
  /// The best that was turned down.
  std::optional<Appraisal> refused{};
};

using CauseOfJob = std::function<Cause(const std::string& id)>;

/// The best moves of these jobs that pay for themselves, planned together and one by one.
PayingMoves findPayingMoves(const Board& board, Memory& memory, const std::vector<std::size_t>& jobs,
                            const CauseOfJob& causeOf);

}  // namespace wattshed
