#include <algorithm>
#include <cmath>

#include "placement/greedy.h"

namespace wattshed {
namespace {

/// Scales one term of the penalty to 0..1 between its least and greatest value among the candidates.
class Range {
 public:
  void include(double value) {
    least_ = std::min(least_, value);
    greatest_ = std::max(greatest_, value);
  }
  double scaled(double value) const {
    return greatest_ - least_ > kNoise ? (value - least_) / (greatest_ - least_) : 0;
  }

 private:
  /// A difference left by rounding must not be stretched to a full point of penalty.
  static constexpr double kNoise = 1e-12;
  double least_ = HUGE_VAL;
  double greatest_ = -HUGE_VAL;
};

/// Algorithm 2: the candidate with the least weighted penalty.
class LeastPenalty {
 public:
  explicit LeastPenalty(const Problem& problem) : leftOver_(problem.offers.size()) {
    for (const Resources& offer : problem.offers) {
      largest_ = {std::max(largest_.cpu, offer.cpu), std::max(largest_.memory, offer.memory)};
    }
    for (const Node& node : problem.fleet.nodes) peakWatts_.push_back(node.power.peak());
  }

  NodeId operator()(const Choice& choice) {
    Range resource;
    Range network;
    Range power;
    for (const NodeId node : choice.candidates) {
      const Resources& free = choice.ledger.free(node);
      leftOver_[node] = (free.cpu - choice.op.cpu) / largest_.cpu + (free.memory - choice.op.memory) / largest_.memory;
      resource.include(leftOver_[node]);
      network.include(choice.arrivalMs[node]);
      power.include(peakWatts_[node]);
    }

    Weights weights = choice.job.spec().weights;
    if (choice.job.request->starved) weights.power = 0;  // Algorithm 1, lines 5 to 7.
    NodeId best = kNoNode;
    double leastPenalty = HUGE_VAL;
    for (const NodeId node : choice.candidates) {
      const double penalty = weights.resource * resource.scaled(leftOver_[node]) +
                             weights.network * network.scaled(choice.arrivalMs[node]) +
                             weights.power * power.scaled(peakWatts_[node]);
      // Ties, to 9 decimals, go to the first name.
      if (penalty < leastPenalty && std::round(penalty * 1e9) < std::round(leastPenalty * 1e9)) {
        leastPenalty = penalty;
        best = node;
      }
    }
    return best;
  }

 private:
  /// Starts above zero, so that a fleet with nothing to offer divides safely.
  Resources largest_{1e-9, 1e-9};
  std::vector<double> peakWatts_;
  std::vector<double> leftOver_;
};

}  // namespace

Solution placePowerStorm(const Problem& problem) { return placeGreedily(problem, LeastPenalty(problem)); }

}  // namespace wattshed
