// BOSe*: from DataMinCut's cut, moves segments back to the server while one saves more than it costs.
#pragma once

#include <vector>

#include "broadcast/running_cut.h"
#include "broadcast/segments.h"

namespace wattshed::broadcast {

/// A round for each move takes time with the square of the size.
constexpr std::size_t kMostStreamsForSingleMoves = 200;

/// One segment, weighed against the cut of that moment.
struct Step {
  std::size_t round = 0;
  Segment segment{};
  /// The processing that its clients would be spared.
  double benefitJoules = 0;
  /// The tuning that all clients would spend more. A new order can make it negative.
  double costJoules = 0;
  bool moved = false;
  /// What all clients spend after this step.
  double joules = 0;
};

/// Leaves its cut in `running`. Each round weighs every segment, and moves the one that pays best; the last finds none.
/// On a large network a round goes on to the others that paid, and moves each that still does.
void runBose(RunningCut& running, std::vector<Step>* trace = nullptr);

}  // namespace wattshed::broadcast
