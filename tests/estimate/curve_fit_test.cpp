#include "estimate/curve_fit.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace wattshed {
namespace {

/// Steep from idle, as servers are, and again where the clock is boosted.
PowerCurve truth() { return {{60, 105, 118, 128, 138, 150, 162, 178, 198, 222, 250}}; }
PowerCurve declared() { return {{100, 200}}; }

/// Readings between two utilizations, with normal noise on both figures and a share of wild ones.
void feed(CurveFit& fit, double from, double to, double outliers = 0, double scale = 1, int count = 3000) {
  std::mt19937 random(static_cast<unsigned>(count));
  std::normal_distribution noise(1.0, 0.03);
  std::uniform_real_distribution share(0.0, 1.0);
  for (int i = 0; i < count; ++i) {
    const double utilization = std::lerp(from, to, share(random));
    const double factor = share(random) < outliers ? 10 * share(random) : noise(random);
    fit.add(std::min(1.0, utilization * noise(random)), scale * truth().at(utilization) * factor);
  }
}

double worstError(const CurveFit& fit, double scale = 1) {
  const PowerCurve learned{fit.curve(declared())};
  double worst = 0;
  for (int point = 0; point <= 100; ++point) {
    const double at = std::lerp(fit.summary().from, fit.summary().to, point / 100.0);
    worst = std::max(worst, std::abs(learned.at(at) / scale - truth().at(at)) / truth().peak());
  }
  return worst;
}

TEST(CurveFit, FindsTheShapeThroughNoiseAndOutliers) {
  for (const double outliers : {0.0, 0.1}) {
    CurveFit fit;
    feed(fit, 0, 1, outliers);
    EXPECT_LT(worstError(fit), 0.03) << outliers;
    EXPECT_LT(fit.summary().from, 0.05);
    EXPECT_GT(fit.summary().to, 0.95);
    EXPECT_NEAR(fit.summary().errorWatts, 6, 2) << "3% of about 160 W, and the utilization's noise";
  }
}

TEST(CurveFit, IsMonotoneWhateverTheReadings) {
  CurveFit fit;
  for (int round = 0; round < 10; ++round) {
    for (const auto& [utilization, watts] : {std::pair(0.0, 10), {0.2, 30}, {0.4, 20}, {0.6, 40}})
      fit.add(utilization, watts);
  }
  const std::vector<double> curve = fit.curve({{50, 10}});
  EXPECT_TRUE(std::ranges::is_sorted(curve));
  EXPECT_DOUBLE_EQ(PowerCurve{curve}.at(0.3), 25);
}

TEST(CurveFit, OutsideTheRangeSeenItHasTheDeclaredShape) {
  CurveFit fit;
  for (int round = 0; round < 20; ++round) {
    fit.add(0.25, 125);
    fit.add(0.5, 300);
  }
  ASSERT_TRUE(fit.hasShape());
  const PowerCurve curve{fit.curve(declared())};
  EXPECT_DOUBLE_EQ(curve.at(0), 100);
  EXPECT_DOUBLE_EQ(curve.at(1), 400);
}

TEST(CurveFit, BetweenTheLoadsSeenItHasTheDeclaredShape) {
  CurveFit fit;
  for (int round = 0; round < 20; ++round) {
    fit.add(0, 100);
    fit.add(1, 300);
  }
  EXPECT_DOUBLE_EQ(PowerCurve{fit.curve({{10, 19, 20}})}.at(0.5), 280);
}

TEST(CurveFit, StartsAgainWhenTheMachineChanges) {
  CurveFit fit;
  feed(fit, 0, 1);
  feed(fit, 0.4, 0.6, 0, 2, 300);
  EXPECT_GT(fit.summary().from, 0.35);
  EXPECT_LT(worstError(fit, 2), 0.03);
}

TEST(CurveFit, OneWrongMeterDoesNotSpoilItsModel) {
  std::array<CurveFit, 3> fits;
  feed(fits[0], 0, 1);
  feed(fits[1], 0, 1, 0, 3);
  feed(fits[2], 0, 1, 0, 1, 2000);
  EXPECT_LT(worstError(CurveFit::pooled(std::array<const CurveFit*, 3>{fits.data(), &fits[1], &fits[2]})), 0.03);
}

}  // namespace
}  // namespace wattshed
