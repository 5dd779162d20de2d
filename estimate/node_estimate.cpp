#include "estimate/node_estimate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace wattshed {
namespace {

/// Under this utilization, a reading says too little about the slope of the curve.
constexpr double kIdleUtilization = 0.15;
/// A meter that shows less than this share of the declared curve is the wrong meter, or has the wrong unit.
constexpr double kLeastPlausibleScale = 0.05;
/// A reading this far from the estimate is followed at once; nearer ones are averaged, over about this many.
constexpr double kJump = 0.2;
constexpr double kMostWeight = 40;

double averaged(double average, double& weight, double value, double weightOfValue) {
  weight = std::min(weight + weightOfValue, kMostWeight);
  return weight > 0 ? average + (value - average) * weightOfValue / weight : average;
}

/// The value nearest to `previous` that the reading allows, given that our share of it is between `least` and `most`.
double foreignShare(double previous, double measured, double least, double most) {
  return std::max(0.0, std::clamp(previous, measured - most, measured - least));
}

}  // namespace

void NodeEstimate::observe(const Node& declared, const NodeReadings& readings, const OwnLoad& own,
                           const EstimateSettings& settings, Instant now) {
  observeLiveness(readings, settings, now);
  const OwnLoad recent = recentOwnLoad(own, settings, now);
  powerObjection_.clear();
  if (silentSince_ || down_) return;

  const double slack = 1 + settings.ownLoadTolerance;
  if (readings.cpu) {
    const double size = declared.cpu * declared.speed;
    // A saturated node hides how much more is wanted of it, so it cannot show that foreign load has gone.
    const double least = readings.cpu->value > 0.98 ? 0 : recent.least.cpu / size;
    const double previous = foreignCpu_.value_or(declared.background.cpu / declared.cpu);
    foreignCpu_ = cpuMedian_.add(foreignShare(previous, readings.cpu->value, least, slack * recent.most.cpu / size),
                                 readings.cpu->takenAt);
  }
  if (readings.memory) {
    const double previous = foreignMemory_.value_or(declared.background.memory / declared.memory);
    foreignMemory_ =
        memoryMedian_.add(foreignShare(previous, readings.memory->value, recent.least.memory / declared.memory,
                                       slack * recent.most.memory / declared.memory),
                          readings.memory->takenAt);
  }
  observePower(declared, readings, recent);
}

void NodeEstimate::observeLiveness(const NodeReadings& readings, const EstimateSettings& settings, Instant now) {
  if (readings.up && readings.up->value == 0) {
    if (!silentSince_) silentSince_ = now;
    if (now - *silentSince_ >= settings.downAfter) down_ = true;
    return;
  }
  silentSince_.reset();
  // A plug goes on reporting watts for a dead node, so those prove nothing.
  if (readings.up || readings.cpu || readings.memory) down_ = false;
}

OwnLoad NodeEstimate::recentOwnLoad(const OwnLoad& own, const EstimateSettings& settings, Instant now) {
  if (!ownLoads_.empty()) ownLoads_.back().second = now;
  if (ownLoads_.empty() || ownLoads_.back().first != own) ownLoads_.emplace_back(own, now);
  while (now - ownLoads_.front().second > settings.readingLag) ownLoads_.pop_front();
  OwnLoad range = own;
  for (const auto& [load, until] : ownLoads_) {
    range.least = {std::min(range.least.cpu, load.least.cpu), std::min(range.least.memory, load.least.memory)};
    range.most = {std::max(range.most.cpu, load.most.cpu), std::max(range.most.memory, load.most.memory)};
  }
  return range;
}

void NodeEstimate::observePower(const Node& declared, const NodeReadings& readings, const OwnLoad& own) {
  if (declaredWatts_ != declared.power.watts) {
    declaredWatts_ = declared.power.watts;
    idleScale_ = loadScale_ = std::nullopt;
    idleWasSeen_ = false;
    scaleMedian_ = {};
  }
  const std::optional<Reading>& meter = readings.watts ? readings.watts : readings.cpuWatts;
  const bool mayStandBy = declared.power.standbyWatts && own.least == Resources{} && !readings.cpu;
  if (!meter || mayStandBy) return;

  // Watts are read at an instant and CPU over a stretch. Just after our load has changed, as without a CPU reading,
  // all that is known is a range of utilization.
  double least = declared.utilization(own.least.cpu);
  double most = declared.utilization(own.most.cpu);
  if (const auto& cpu = readings.cpu) {
    const bool changing = most - least > kIdleUtilization;
    least = changing ? std::min(least, cpu->value) : cpu->value;
    most = changing ? std::max(most, cpu->value) : cpu->value;
  }
  const bool overEstimate = meter->value > correctedWatts(declared.power.at(most));
  const double utilization = overEstimate ? most : least;
  const double expected = declared.power.at(utilization);
  if (expected <= 0) return;
  double scale = meter->value / expected;
  if (!readings.watts) {
    // The processors' watts can only raise a curve; and where they have raised it, let it fall back.
    if (scale <= 1 && (!idleScale_ || correctedWatts(expected) <= expected)) return;
    scale = std::max(scale, 1.0);
  }
  if (scale < kLeastPlausibleScale) {
    powerObjection_ = fmt::format("absurd: {:g} W where the declared curve gives {:.1f} W", meter->value, expected);
    return;
  }
  const double estimated = correctedWatts(expected);
  if (!overEstimate && meter->value >= estimated && least != most) return;

  const bool idle = utilization < kIdleUtilization;
  if (std::exchange(lastSeenIdle_, idle) != idle && idleScale_) scaleMedian_.assume(estimated / expected);
  correctCurve(declared.power, utilization, scaleMedian_.add(scale, meter->takenAt));
}

void NodeEstimate::correctCurve(const PowerCurve& declared, double utilization, double scale) {
  const double idle = declared.watts.front();
  const double aboveIdle = declared.at(utilization) - idle;
  const double watts = scale * declared.at(utilization);
  const bool jumped = !idleScale_ || std::abs(watts / correctedWatts(declared.at(utilization)) - 1) > kJump;
  if (utilization < kIdleUtilization || aboveIdle <= 0) {
    // Another machine, or another meter.
    if (jumped && idleWasSeen_) loadScale_.reset();
    if (jumped || !idleWasSeen_) idleWeight_ = 0;
    idleScale_ = averaged(idleScale_.value_or(scale), idleWeight_, scale, 1);
    idleWasSeen_ = true;
    return;
  }
  const double slope = (watts - idleScale_.value_or(0) * idle) / aboveIdle;
  // Far less than the idle draw that was seen leaves room for: that sighting no longer holds.
  if (jumped && slope < scale / 2) idleWasSeen_ = false;
  if (!idleWasSeen_) {
    if (jumped) idleWeight_ = 0;
    idleScale_ = loadScale_ = averaged(idleScale_.value_or(scale), idleWeight_, scale, 1);
    return;
  }
  // The meter's noise is on the whole reading, so one that is mostly idle draw says little about the slope.
  if (jumped || !loadScale_) loadWeight_ = jumped ? 0 : 1;
  loadScale_ = averaged(loadScale_.value_or(*idleScale_), loadWeight_, std::max(slope, 0.0),
                        std::pow(aboveIdle / declared.at(utilization), 2));
}

double NodeEstimate::correctedWatts(double declaredWatts) const {
  if (!idleScale_) return declaredWatts;
  const double idle = declaredWatts_.front();
  return std::max(0.0, *idleScale_ * idle + loadScale_.value_or(*idleScale_) * (declaredWatts - idle));
}

void NodeEstimate::applyTo(Node& node) const {
  node.down = node.down || down_;
  // The declared background is a floor: its owner may be keeping that room for something.
  node.background.cpu = std::max(node.background.cpu, foreignCpu_.value_or(0) * node.cpu);
  node.background.memory = std::max(node.background.memory, foreignMemory_.value_or(0) * node.memory);
  if (!idleScale_ || declaredWatts_ != node.power.watts) return;
  for (double& watts : node.power.watts) watts = correctedWatts(watts);
  node.power.profile.clear();
}

Value NodeEstimate::save() const {
  Value out = Value::map({{"foreignCpu", foreignCpu_},
                          {"foreignMemory", foreignMemory_},
                          {"idleScale", idleScale_},
                          {"loadScale", loadScale_}});
  if (idleScale_) out.set("declaredWatts", declaredWatts_);
  if (idleWasSeen_) out.set("idleWasSeen", true);
  if (down_) out.set("down", true);
  return out;
}

NodeEstimate NodeEstimate::restored(const Field& saved) {
  const auto number = [&](std::string_view name) {
    const auto field = saved.find(name);
    return field ? std::optional(field->number(0, HUGE_VAL)) : std::nullopt;
  };
  NodeEstimate estimate;
  estimate.foreignCpu_ = number("foreignCpu");
  estimate.foreignMemory_ = number("foreignMemory");
  estimate.idleScale_ = number("idleScale");
  estimate.loadScale_ = number("loadScale");
  for (const Field& watts : saved.itemsOf("declaredWatts")) estimate.declaredWatts_.push_back(watts.number());
  estimate.idleWasSeen_ = saved.value()["idleWasSeen"].flag();
  estimate.idleWeight_ = estimate.loadWeight_ = kMostWeight / 2;
  estimate.down_ = saved.value()["down"].flag();
  return estimate;
}

}  // namespace wattshed
