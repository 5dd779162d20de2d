#include "broadcast/bose.h"

#include <algorithm>

#include "broadcast/min_cut.h"

namespace wattshed::broadcast {
namespace {

constexpr double kNoise = 1e-12;

class Bose {
 public:
  Bose(RunningCut& running, std::vector<Step>* trace)
      : running_(running), tree_(running.tree()), segments_(tree_), trace_(trace) {
    running_.moveTo(minimumCut(tree_, dataLabels(tree_)));
    tuning_ = running_.tuningJoules();
  }

  /// Whether anything moved.
  bool playRound() {
    ++round_;
    processing_ = tree_.processingJoules(running_.cut());
    std::vector<Segment> all = segments_.beyond(running_.cut());
    std::vector<std::pair<double, std::size_t>> paying;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Step step = weigh(all[i], false);
      if (pays(step)) paying.emplace_back(step.costJoules - step.benefitJoules, i);
    }
    std::ranges::sort(paying);
    if (tree_.needed <= kMostStreamsForSingleMoves && !paying.empty()) paying.resize(1);
    for (const auto& [change, i] : paying) {
      std::erase_if(all[i], [&](std::size_t op) { return running_.cut()[op]; });
      if (!all[i].empty()) weigh(all[i], true);
    }
    return !paying.empty();
  }

 private:
  bool pays(const Step& step) const { return step.benefitJoules - step.costJoules > kNoise * (tuning_ + processing_); }

  Step weigh(const Segment& segment, bool mayMove) {
    Step step{.round = round_};
    for (const std::size_t op : segment) step.benefitJoules += tree_.streams[op].clientJoules;
    running_.flip(segment);
    const double tuning = running_.tuningJoules();
    step.costJoules = tuning - tuning_;
    step.moved = mayMove && pays(step);
    if (step.moved) {
      tuning_ = tuning;
      processing_ = std::max(0.0, processing_ - step.benefitJoules);
    } else {
      running_.flip(segment);
    }
    step.joules = tuning_ + processing_;
    if (trace_ != nullptr) trace_->emplace_back(step).segment = segment;
    return step;
  }

  RunningCut& running_;
  const VertexTree& tree_;
  Segments segments_;
  std::vector<Step>* trace_;
  std::size_t round_ = 0;
  double tuning_ = 0;
  double processing_ = 0;
};

}  // namespace

void runBose(RunningCut& running, std::vector<Step>* trace) {
  Bose bose(running, trace);
  while (bose.playRound()) {
  }
}

}  // namespace wattshed::broadcast
