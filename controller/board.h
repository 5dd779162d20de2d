#pragma once

#include <span>
#include <vector>

#include "controller/memory.h"
#include "controller/settings.h"
#include "controller/snapshot.h"
#include "model/carbon.h"

namespace wattshed {

/// What one round plans within. It borrows the snapshot and the settings.
struct Situation {
  Situation(const Snapshot& seen, const ControlSettings& configured, Fleet usable, Now time)
      : snapshot(seen),
        settings(configured),
        now(time),
        fleet(withObjective(std::move(usable), configured)),
        checker(fleet),
        carbon(fleet) {}
  Situation(const Situation&) = delete;
  Situation& operator=(const Situation&) = delete;

  const Snapshot& snapshot;
  const ControlSettings& settings;
  Now now;
  Fleet fleet;
  Checker checker;
  CarbonAccount carbon;
  /// Counts runs of a strategy.
  mutable int searches = 0;

 private:
  /// Only `optimize` knows of carbon, so the others' moves are judged in watts.
  static Fleet withObjective(Fleet usable, const ControlSettings& configured) {
    if (configured.search.strategy != Strategy::Optimize) usable.objective = Objective::Watts;
    return usable;
  }
};

/// A job to be placed, by its index in the snapshot.
struct Mover {
  std::size_t job = 0;
  Mode mode = Mode::Energy;
  double boost = 1;
};

struct Search {
  std::vector<Mover> movers{};
  /// How much of the room beyond expected demand (forecast, headroom and boost) tasks are given: 1 is all, 0 none.
  /// Below 0, learned demand is squeezed by that share.
  double room = 1;
  /// Only tasks that must, move.
  bool repairOnly = false;
  double moveCostWatts = 0;
  /// Steps still to come, whose room is kept free. A mover among them starts from its own.
  std::span<const Step> promised{};
};

struct SearchResult {
  /// One for each mover that found a place, without a cause.
  std::vector<Step> steps{};
  /// By mover.
  std::vector<std::optional<Obstacle>> obstacles{};

  bool complete() const;
};

/// Where every job would be after the steps so far, costed at expected demand. Copy it to try something.
class Board {
 public:
  explicit Board(const Situation& situation);

  const Situation& situation() const { return *situation_; }
  const JobView& job(std::size_t index) const { return situation_->snapshot.jobs[index]; }
  std::size_t size() const { return seats_.size(); }
  /// `size()` if there is no such job.
  std::size_t indexOf(const std::string& id) const;
  const Arrangement& arrangement(std::size_t job) const { return seats_[job].arrangement; }
  Mover asItIs(std::size_t job) const { return {job, arrangement(job).mode, arrangement(job).boost}; }

  void apply(const Step& step);
  SearchResult search(const Search& wanted) const;

  Verdict cost() const;
  /// What the objective minimises, as CarbonAccount has it: in all, beyond the empty fleet's, and due to one job.
  double burden() const;
  double burdenAboveEmpty() const;
  double burdenOf(std::size_t job) const;
  /// The utilization of its fullest node.
  double pressureOn(std::size_t job) const;
  /// By job, the overloads that are worth a move. Learned demand wanders, so it may use up half of what lies between
  /// maxUtilization and a full node.
  std::vector<std::vector<std::string>> pressingOverloads() const;
  /// Whether its nodes hold all their tasks at full size: with forecast, headroom and boost.
  bool hasHeadroom(std::size_t job) const;
  JobVerdict checkAlone(std::size_t job) const;
  /// By job. For the jobs in `lingering`, tasks that still run where they are no longer meant to are counted too.
  std::vector<std::vector<std::string>> overloads(double squeeze = 1,
                                                  const std::vector<std::size_t>& lingering = {}) const;

 private:
  struct Seat {
    std::shared_ptr<const JobSpec> expected;
    Arrangement arrangement;
    std::optional<double> latencyBoundMs;
    /// Whether the arrangement is for the job's present spec.
    bool current;
  };

  std::vector<PlacedJob> placed() const;
  Assignments holdovers(std::size_t index) const;
  JobSpec sized(std::size_t index, double boost, double room) const;
  JobRequest fixedRequest(std::size_t index, Assignments at, double room) const;

  const Situation* situation_;
  std::vector<Seat> seats_;
};

}  // namespace wattshed
