#include "controller/calibration.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "controller/paying_moves.h"

namespace wattshed {
namespace {

/// Meters and the sampling of CPU use can put a declared curve off by less than this factor.
constexpr double kWrongBy = 1.15;
constexpr double kMostError = 2;
constexpr Seconds kTimeToLearn{900};
constexpr int kSegments = 20;

/// The least that the node may draw, if from the loads seen on either side its slope is off by no more than `error`.
std::vector<double> hopefulWatts(const PowerCurve& power, const CurveTest& test, double error) {
  std::vector<double> points;
  for (int i = 0; i <= kSegments; ++i) {
    const double utilization = static_cast<double>(i) / kSegments;
    const auto above = std::ranges::upper_bound(test.loadsSeen, utilization);
    const bool seenAbove = above != test.loadsSeen.end();
    const bool seenBelow = above != test.loadsSeen.begin();
    const auto leastFrom = [&](double seen) {
      double change = power.at(utilization) - power.at(seen);
      // Beyond the loads seen, the declared slope is as likely as the corrected one.
      if (!seenAbove || !seenBelow) change = std::min(change, test.declared.at(utilization) - test.declared.at(seen));
      return power.at(seen) + (change > 0 ? change / error : change * error);
    };
    double least = points.empty() ? 0 : points.back();
    if (seenAbove) least = std::max(least, leastFrom(*above));
    if (seenBelow) least = std::max(least, leastFrom(*std::prev(above)));
    points.push_back(least);
  }
  return points;
}

Fleet hopefulFleet(Fleet fleet, const Snapshot& snapshot) {
  double error = 1;
  for (const auto& [name, insight] : *snapshot.insights) {
    if (insight.curve.test) error = std::max(error, std::min(insight.curve.test->error, kMostError));
  }
  for (Node& node : fleet.nodes) {
    const auto& test = snapshot.insight(node.name).curve.test;
    if (test) node.power.watts = hopefulWatts(node.power, *test, error);
  }
  return fleet;
}

bool mayTakePart(Agenda& agenda, std::size_t job) {
  const JobView& view = agenda.board.job(job);
  const JobMemory& memory = agenda.memoryOf(job);
  return view.record->placedAsSpecified() && !view.policy.advisory && !memory.failure &&
         agenda.board.situation().now.at - memory.movedAt.value_or(memory.placedAt) >= kTimeToLearn &&
         agenda.board.arrangement(job).mode == Mode::Energy && !memory.overloaded.running() &&
         !agenda.isSpokenFor(job) && !agenda.hold(job, Urgency::Saving) && agenda.board.checkAlone(job).faults.empty();
}

}  // namespace

void trackCalibration(const Snapshot& snapshot, Calibration& calibration, const ControlSettings& settings) {
  // The other strategies keep to their papers.
  if (settings.search.strategy != Strategy::Optimize) return;
  std::set<std::string> disproved;
  for (const Node& node : snapshot.fleet->nodes) {
    const std::string& model = node.modelName().empty() ? node.name : node.modelName();
    const auto& test = snapshot.insight(node.name).curve.test;
    if (calibration.disproved.contains(model)) {
      disproved.insert(model);
    } else if (test && test->error > kWrongBy) {
      disproved.insert(model);
      calibration.movesLeft = settings.calibrationMoves;
      calibration.finding =
          fmt::format("the declared curve of {} is off by a factor of {:.2f}", node.name, test->error);
    }
  }
  calibration.disproved = std::move(disproved);
}

void planCalibration(Agenda& agenda) {
  const Situation& real = agenda.board.situation();
  Calibration& calibration = agenda.memory.calibration;
  if (calibration.movesLeft == 0 || real.now.at < calibration.dueAt || real.snapshot.blind()) return;
  if (!agenda.steps.empty() || !agenda.memory.queue.empty()) return;
  std::vector<std::size_t> jobs;
  for (std::size_t job = 0; job < agenda.board.size(); ++job) {
    if (mayTakePart(agenda, job)) jobs.push_back(job);
  }
  if (jobs.empty()) return;

  // The last move goes by what is known, so that no job is left on a hope that failed.
  const bool last = --calibration.movesLeft == 0;
  calibration.dueAt = real.now.at + kTimeToLearn;
  const Situation hoped(real.snapshot, real.settings, last ? real.fleet : hopefulFleet(real.fleet, real.snapshot),
                        real.now);
  const auto causeOf = [&](const std::string&) {
    return Cause{Trigger::Calibration, calibration.finding + (last ? "" : ", so loads not yet metered are tried")};
  };
  PayingMoves best = findPayingMoves(Board(hoped), agenda.memory, jobs, causeOf);
  real.searches += hoped.searches;
  if (best.steps.empty()) {
    calibration.movesLeft = 0;
    const std::string reason = calibration.finding + "; nothing more is worth trying";
    agenda.notes.push_back({Trigger::Calibration, Action::Kept, "", reason});
    return;
  }
  for (const Step& step : best.steps) agenda.memory.jobs.at(step.job).trialEndsAt = calibration.dueAt;
  agenda.commit(std::move(best.steps), false);
}

}  // namespace wattshed
