#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "model/units.h"

namespace wattshed {

/// The median of the last three samples, so that one spike moves nothing. Of two, the greater.
class RecentMedian {
 public:
  /// Rounds of collection can outpace scrapes, and must not count one sample twice.
  static constexpr Seconds kSameSample{0.09};

  double add(double value, Instant takenAt) {
    if (values_.empty() || takenAt - newest_ > kSameSample) {
      newest_ = takenAt;
      values_.push_back(value);
      if (values_.size() > 3) values_.pop_front();
    }
    std::vector<double> sorted(values_.begin(), values_.end());
    std::ranges::sort(sorted);
    return sorted[sorted.size() / 2];
  }

  /// Starts again as if this had been seen, so that it takes two samples to say otherwise.
  void assume(double value) { values_.assign(3, value); }

 private:
  std::deque<double> values_;
  Instant newest_{};
};

}  // namespace wattshed
