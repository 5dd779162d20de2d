#include "broadcast/best_cut.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "broadcast/bose.h"
#include "broadcast/min_cut.h"

namespace wattshed::broadcast {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kMostCutsToTry = 1e9;
/// Annealing takes only a part of the time in which every cut could be tried.
constexpr double kCutsPerAnnealingTrial = 32;
constexpr std::uint64_t kTrialsPerLookAtClock = 32;
constexpr std::size_t kFirstTrialsPerOperator = 4;
/// Rounds double in length, so this many without gain took sixty times as long as the last that had one.
constexpr int kMostIdleRounds = 5;
/// Temperatures, as shares of the energy for each operator.
constexpr double kHottest = 0.3;
constexpr double kColdest = 0.001;

class Search {
 public:
  Search(const VertexTree& tree, const SearchLimits& limits)
      : tree_(tree), limits_(limits), running_(tree), segments_(tree), random_(limits.seed) {
    for (std::size_t i = 0; i < tree.needed; ++i) {
      if (!tree.streams[i].isSource()) operators_.push_back(i);
    }
  }

  BestCut run() {
    runBose(running_);
    consider(running_.cut());
    consider(Cut(tree_.streams.size(), true));
    consider(minimumCut(tree_, powerLabels(tree_)));
    deadline_ = Clock::now() + limits_.budget;
    for (int halvings = 0; halvings < 12 && Clock::now() < deadline() && spend(); ++halvings) {
      consider(minimumCut(tree_, powerLabels(tree_, std::ldexp(1, -halvings))));
    }
    if (operators_.empty()) return {best_, true};

    std::size_t trials = kFirstTrialsPerOperator * operators_.size();
    anneal(trials, 0);
    const double cuts = allCuts();
    const auto cheaperThanTryingAll = [&] { return static_cast<double>(trials) * kCutsPerAnnealingTrial < cuts; };
    for (int idle = 0; idle < kMostIdleRounds && !spent_ && cheaperThanTryingAll(); trials *= 2) {
      const double before = bestJoules_;
      anneal(2 * trials, kHottest);
      idle = bestJoules_ < before ? 0 : idle + 1;
    }
    if (spent_ || cuts > kMostCutsToTry) return {best_, false};
    running_.moveTo(tree_.atSources());
    tryAllFrom(0, 0);
    return {best_, !spent_};
  }

 private:
  Instant deadline() const { return limits_.trials ? Instant::max() : deadline_; }

  /// Whether one more cut may be priced.
  bool spend() {
    ++trials_;
    if (limits_.trials && trials_ > *limits_.trials) spent_ = true;
    if (trials_ % kTrialsPerLookAtClock == 1 && Clock::now() >= deadline()) spent_ = true;
    return !spent_;
  }

  void keepIfBest(double joules) {
    if (joules >= bestJoules_) return;
    bestJoules_ = joules;
    best_ = running_.cut();
  }

  void consider(const Cut& cut) {
    running_.moveTo(cut);
    keepIfBest(running_.tuningJoules() + tree_.processingJoules(cut));
  }

  std::size_t draw(std::size_t count) { return random_() % count; }

  /// Operators of one side, whose flipping leaves the cut closed upstream.
  Segment drawMove() {
    const Cut& cut = running_.cut();
    const std::size_t op = operators_[draw(operators_.size())];
    // A stream leaves the broadcast only with its last reader, so whole vertices must be able to move.
    const bool withSiblings = draw(4) == 0;
    const std::size_t top = withSiblings ? tree_.streams[op].input : op;
    if (!cut[op]) {
      if (!withSiblings && draw(2) == 0) return segments_.pathTo(cut, op);
      return segments_.through(cut, top, draw(Segments::kWaysOn));
    }
    Segment leaving;
    for (std::size_t at = withSiblings ? top + 1 : op; at < tree_.streams[top].end; ++at) {
      if (cut[at]) leaving.push_back(at);
    }
    return leaving;
  }

  void anneal(std::size_t trials, double heat) {
    running_.moveTo(best_);
    double tuning = running_.tuningJoules();
    double processing = tree_.processingJoules(best_);
    double temperature = heat * bestJoules_ / static_cast<double>(operators_.size());
    const double cooling = std::pow(kColdest / kHottest, 1 / static_cast<double>(trials));
    for (std::size_t trial = 0; trial < trials && spend(); ++trial, temperature *= cooling) {
      const Segment move = drawMove();
      double handedOver = 0;
      for (const std::size_t op : move) handedOver += (running_.cut()[op] ? 1 : -1) * tree_.streams[op].clientJoules;
      running_.flip(move);
      const double change = running_.tuningJoules() - tuning + handedOver;
      const double chance = std::ldexp(static_cast<double>((random_() >> 11U) + 1), -53);
      if (change > -temperature * std::log(chance)) {
        running_.flip(move);
        continue;
      }
      tuning = running_.tuningJoules();
      processing += handedOver;
      if (tuning + processing >= bestJoules_) continue;
      // The running sum drifts.
      processing = tree_.processingJoules(running_.cut());
      keepIfBest(tuning + processing);
    }
  }

  double allCuts() const {
    const std::vector<double> cuts = countCuts(tree_, tree_.atSources());
    double all = 1;
    for (std::size_t i = 0; i < tree_.needed; ++i) all *= tree_.streams[i].isSource() ? cuts[i] : 1;
    return all;
  }

  /// Every cut that agrees with the running one before `next`, where the clients already spend `processing`.
  void tryAllFrom(std::size_t next, double processing) {
    while (next < tree_.needed && !spent_ && processing + running_.leastTuningJoules() < bestJoules_) {
      const Stream& stream = tree_.streams[next];
      if (stream.isSource()) {
        ++next;
        continue;
      }
      running_.flip(next);
      tryAllFrom(next + 1, processing);
      running_.flip(next);
      processing += stream.clientJoules + stream.downstreamJoules;
      next = stream.end;
    }
    if (spend() && next == tree_.needed) keepIfBest(running_.tuningJoules() + processing);
  }

  const VertexTree& tree_;
  SearchLimits limits_;
  RunningCut running_;
  Segments segments_;
  std::mt19937_64 random_;
  std::vector<std::size_t> operators_;
  Instant deadline_;
  std::uint64_t trials_ = 0;
  bool spent_ = false;
  Cut best_;
  double bestJoules_ = HUGE_VAL;
};

}  // namespace

BestCut findBestCut(const VertexTree& tree, const SearchLimits& limits) { return Search(tree, limits).run(); }

}  // namespace wattshed::broadcast
