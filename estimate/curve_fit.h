// A power curve from pairs of utilization and watts. Utilization is cut into bins, each with a running mean that leaves
// out outliers; the means are made monotone by pooling neighbours that are out of order, and joined by straight lines.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "model/fleet.h"

namespace wattshed {

class CurveFit {
 public:
  struct Summary {
    /// The utilization that was seen.
    double from = 0;
    double to = 0;
    /// The root mean square of how far readings are from the fit, outliers aside.
    double errorWatts = 0;
    double samples = 0;
  };

  void add(double utilization, double watts);
  /// One fit for machines of one kind: in each bin, the median of theirs.
  static CurveFit pooled(std::span<const CurveFit* const> fits);

  bool empty() const { return levels().empty(); }
  /// Whether it rests on enough readings to stand in for another node's meter.
  bool trusted() const;
  /// Whether it is trusted, and has seen more than one level of load.
  bool hasShape() const { return trusted() && levels().size() > 1; }

  /// Where no load was seen it is `fallback`, scaled to meet the fit. Precondition of both: not empty.
  std::vector<double> curve(const PowerCurve& fallback) const;
  Summary summary() const;
  /// The utilizations that it rests on, in order.
  std::vector<double> loadsSeen() const;

  Value save() const;
  static CurveFit restored(const Field& saved);

 private:
  struct Level {
    double utilization = 0;
    double watts = 0;
    double weight = 0;
  };
  struct Bin {
    /// Has no weight until there are enough `first` samples to start from their median.
    Level mean{};
    std::vector<Level> first{};
  };
  static constexpr std::size_t kSegments = 20;

  Bin& binOf(double utilization);
  /// The bins that have a mean, made monotone.
  std::vector<Level> levels() const;
  /// Level beyond its ends.
  static double interpolate(std::span<const Level> levels, double utilization);
  void start(Bin& bin);
  void noteOutlier(Bin& bin, bool above);

  std::array<Bin, kSegments + 1> bins_{};
  double meanSquare_ = 0;
  double errorWeight_ = 0;
  /// Outliers in a row, all on one side: above if positive.
  int outliers_ = 0;
};

}  // namespace wattshed
