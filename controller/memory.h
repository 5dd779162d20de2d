// What `decide` carries from one round to the next. None of it is stored: after a restart, timers start again, and
// what must not be forgotten is in each job's MoveHistory.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "controller/catalog.h"
#include "controller/clock.h"
#include "controller/decision.h"

namespace wattshed {

/// One job's next placement.
struct Step {
  std::string job{};
  Arrangement arrangement{};
  std::optional<double> latencyBoundMs{};
  /// Under 1 where even the expected demand fits nowhere: the share of it that the plan has room for.
  double squeeze = 1;
  Cause cause{};
  /// An evacuation, or asked for by a person or an engine: it is neither counted against the job nor undone.
  bool forced = false;
  /// Of the job that it was made for.
  std::int64_t generation = 0;
  /// The proposal that it comes from, if any.
  std::string proposal{};
};

/// Steps that wait for approval.
struct Proposal {
  std::string id{};
  std::vector<Step> steps{};
  /// Each job's revision when it was made.
  std::map<std::string, std::int64_t> revisions{};
  /// Of the whole fleet, modelled.
  double wattsBefore = 0;
  double wattsAfter = 0;
  Now madeAt{};
};

struct JobMemory {
  /// The placement last seen, and since when its tasks have been in place, if they moved there.
  std::shared_ptr<const JobRecord> seen{};
  std::optional<Instant> movedAt{};
  /// When it was first placed; after a restart, when it last was.
  Instant placedAt{};

  Streak fallingShort{};
  Streak inBreach{};
  Streak healthy{};
  Streak overloaded{};
  Streak notApplied{};
  std::optional<double> lag{};
  bool lagGrows = false;
  /// Whether the engine is overdue in applying the placement; how often in a row it has been; and the wait that
  /// follows.
  bool drifted = false;
  int driftCount = 0;
  Instant backOffUntil{};

  /// Until then the meters learn what its last move of a calibration costs.
  Instant trialEndsAt{};
  /// Why its placement is due to be looked at again.
  std::optional<Cause> review{};
  /// A need that could not be met is tried again only when something has changed.
  struct Failure {
    Trigger trigger = Trigger::Period;
    /// Not the generation, which starts again when a job is deleted and made again.
    std::int64_t storeVersion = 0;
    /// Known only where demand is learned.
    std::optional<double> load{};
  };
  std::optional<Failure> failure{};
  /// What is wrong with the job and could not be put right, or empty.
  std::string problem{};
  /// So that a verdict is given once.
  std::set<std::string> verdictsGiven{};
};

struct NodeMemory {
  bool down = false;
  /// Down, but by its owner's choice as far as can be told: it held nothing when it went.
  bool off = false;
  /// Up, without a task, and of no other use that is known.
  Streak idle{};
  std::vector<Instant> failures{};
  /// Until then it gets no new tasks; and until then a plan wants it switched on.
  Instant probationUntil{};
  Instant wantedUntil{};
};

struct Calibration {
  /// The models, and the nodes without one, whose declared curve has proved wrong.
  std::set<std::string> disproved{};
  int movesLeft = 0;
  /// What began it.
  std::string finding{};
  Instant dueAt{};
};

struct Memory {
  /// The fleet as it was when a review was last called for: drift is measured from there.
  std::shared_ptr<const Fleet> baseline{};
  std::shared_ptr<const Inventory> inventory{};
  Instant reviewedAt{};
  std::map<std::string, JobMemory> jobs{};
  std::map<std::string, NodeMemory> nodes{};
  /// Decided, and waiting for earlier steps to free their room.
  std::deque<Step> queue{};
  Streak queueBlocked{};
  std::vector<Proposal> proposals{};
  /// Where the next review starts to look at jobs one by one.
  std::size_t nextToReview = 0;
  Calibration calibration{};
  bool blind = false;
  bool lastReviewWasRoutine = false;
};

}  // namespace wattshed
