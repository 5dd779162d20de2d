#include "estimate/curve_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace wattshed {
namespace {

constexpr std::size_t kFirstSamples = 5;
constexpr double kTrustedSamples = 40;
/// Means follow about this many readings, so that a curve can age.
constexpr double kMostWeight = 200;
/// A reading is an outlier if it is off by this share, and by this many errors. One that is off by less counts, but
/// pulls no harder than if it were off by `kMostPull` errors.
constexpr double kOutlierShare = 0.2;
constexpr double kOutlierErrors = 4;
constexpr double kMostPull = 2;
/// So many outliers in a row are no accident.
constexpr int kChangeAfter = 8;
constexpr double kSettledWeight = 20;
/// Between levels that are further apart than this, a bin has not been seen.
constexpr double kGap = 0.1;

}  // namespace

CurveFit::Bin& CurveFit::binOf(double utilization) {
  return bins_.at(static_cast<std::size_t>(std::lround(std::clamp(utilization, 0.0, 1.0) * kSegments)));
}

void CurveFit::add(double utilization, double watts) {
  Bin& bin = binOf(utilization);
  Level& mean = bin.mean;
  if (mean.weight == 0) {
    bin.first.push_back({utilization, watts, 1});
    if (bin.first.size() == kFirstSamples) start(bin);
    return;
  }
  const std::vector<Level> known = levels();
  const double expected = mean.watts + interpolate(known, utilization) - interpolate(known, mean.utilization);
  const double residual = watts - expected;
  const double error = std::sqrt(meanSquare_);
  if (std::abs(residual) > std::max(kOutlierShare * expected, kOutlierErrors * error * expected / known.back().watts)) {
    noteOutlier(bin, residual > 0);
    return;
  }
  outliers_ = 0;
  errorWeight_ = std::min(errorWeight_ + 1, kMostWeight);
  meanSquare_ += (residual * residual - meanSquare_) / errorWeight_;
  const double pull = kMostPull * std::sqrt(meanSquare_);
  mean.weight = std::min(mean.weight + 1, kMostWeight);
  mean.utilization += (utilization - mean.utilization) / mean.weight;
  mean.watts += (expected + std::clamp(residual, -pull, pull) - mean.watts) / mean.weight;
}

void CurveFit::start(Bin& bin) {
  std::ranges::sort(bin.first, {}, &Level::watts);
  const double median = bin.first[bin.first.size() / 2].watts;
  for (const Level& sample : std::exchange(bin.first, {})) {
    if (std::abs(sample.watts - median) > kOutlierShare * median) continue;
    ++bin.mean.weight;
    bin.mean.utilization += (sample.utilization - bin.mean.utilization) / bin.mean.weight;
    bin.mean.watts += (sample.watts - bin.mean.watts) / bin.mean.weight;
  }
  outliers_ = 0;
}

void CurveFit::noteOutlier(Bin& bin, bool above) {
  outliers_ = above ? std::max(outliers_, 0) + 1 : std::min(outliers_, 0) - 1;
  if (std::abs(outliers_) < kChangeAfter) return;
  // A young bin had a bad start; against a settled one, the machine or its meter has changed.
  if (bin.mean.weight < kSettledWeight) {
    bin = {};
  } else {
    *this = {};
  }
  outliers_ = 0;
}

std::vector<CurveFit::Level> CurveFit::levels() const {
  std::vector<Level> known;
  // Each block of levels that share one value, with the index of its first.
  std::vector<std::pair<Level, std::size_t>> blocks;
  for (const Bin& bin : bins_) {
    if (bin.mean.weight == 0) continue;
    blocks.emplace_back(bin.mean, known.size());
    known.push_back(bin.mean);
    while (blocks.size() > 1 && blocks[blocks.size() - 2].first.watts > blocks.back().first.watts) {
      const Level last = blocks.back().first;
      blocks.pop_back();
      Level& merged = blocks.back().first;
      merged.weight += last.weight;
      merged.watts += (last.watts - merged.watts) * last.weight / merged.weight;
    }
    for (std::size_t i = blocks.back().second; i < known.size(); ++i) known[i].watts = blocks.back().first.watts;
  }
  return known;
}

double CurveFit::interpolate(std::span<const Level> levels, double utilization) {
  const auto next = std::ranges::upper_bound(levels, utilization, {}, &Level::utilization);
  if (next == levels.begin()) return next->watts;
  const Level& last = *std::prev(next);
  if (next == levels.end()) return last.watts;
  return std::lerp(last.watts, next->watts, (utilization - last.utilization) / (next->utilization - last.utilization));
}

bool CurveFit::trusted() const { return !empty() && summary().samples >= kTrustedSamples; }

std::vector<double> CurveFit::curve(const PowerCurve& fallback) const {
  const std::vector<Level> known = levels();
  std::vector<double> points;
  for (std::size_t i = 0; i <= kSegments; ++i) {
    const double utilization = static_cast<double>(i) / kSegments;
    const double nearest = std::clamp(utilization, known.front().utilization, known.back().utilization);
    const auto next = std::ranges::upper_bound(known, nearest, {}, &Level::utilization);
    double there = interpolate(known, nearest);
    if (next != known.end() && next->utilization - std::prev(next)->utilization > kGap) {
      const Level& last = *std::prev(next);
      const double low = fallback.at(last.utilization);
      const double rise = fallback.at(next->utilization) - low;
      if (rise > 0)
        there = std::lerp(last.watts, next->watts, std::clamp((fallback.at(nearest) - low) / rise, 0.0, 1.0));
    }
    const double scale = fallback.at(nearest) > 0 ? fallback.at(utilization) / fallback.at(nearest) : 1;
    const double watts = there * (utilization < nearest ? std::min(scale, 1.0) : scale);
    points.push_back(points.empty() ? watts : std::max(watts, points.back()));
  }
  return points;
}

CurveFit::Summary CurveFit::summary() const {
  const std::vector<Level> known = levels();
  Summary result{known.front().utilization, known.back().utilization, std::sqrt(meanSquare_)};
  for (const Level& level : known) result.samples += level.weight;
  return result;
}

std::vector<double> CurveFit::loadsSeen() const {
  std::vector<double> loads;
  for (const Level& level : levels()) loads.push_back(level.utilization);
  return loads;
}

CurveFit CurveFit::pooled(std::span<const CurveFit* const> fits) {
  CurveFit pool;
  for (std::size_t i = 0; i <= kSegments; ++i) {
    std::vector<Level> means;
    double weight = 0;
    for (const CurveFit* fit : fits) {
      if (fit->bins_.at(i).mean.weight > 0) weight += means.emplace_back(fit->bins_.at(i).mean).weight;
    }
    if (means.empty()) continue;
    std::ranges::sort(means, {}, &Level::watts);
    const Level& low = means[(means.size() - 1) / 2];
    const Level& high = means[means.size() / 2];
    pool.bins_.at(i).mean = {std::midpoint(low.utilization, high.utilization), std::midpoint(low.watts, high.watts),
                             weight};
  }
  for (const CurveFit* fit : fits) pool.meanSquare_ += fit->meanSquare_ / static_cast<double>(fits.size());
  return pool;
}

Value CurveFit::save() const {
  Value means = Value::list();
  for (const Bin& bin : bins_) {
    if (bin.mean.weight == 0) continue;
    means.push(std::vector{rounded(bin.mean.utilization), rounded(bin.mean.watts, 3), bin.mean.weight});
  }
  return Value::map({{"means", means}, {"errorWatts", rounded(std::sqrt(meanSquare_), 3)}});
}

CurveFit CurveFit::restored(const Field& saved) {
  CurveFit fit;
  for (const Field& item : saved["means"].items()) {
    const std::vector<Field> numbers = item.items();
    if (numbers.size() != 3) item.fail("needs a utilization, watts and a weight");
    fit.binOf(numbers[0].number(0, 1)).mean = {numbers[0].number(), numbers[1].number(), numbers[2].number()};
    fit.errorWeight_ = std::min(fit.errorWeight_ + numbers[2].number(), kMostWeight);
  }
  fit.meanSquare_ = std::pow(saved["errorWatts"].number(), 2);
  return fit;
}

}  // namespace wattshed
