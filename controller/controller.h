#pragma once

#include <functional>
#include <mutex>

#include "controller/decision_log.h"
#include "controller/memory.h"
#include "controller/observer.h"

namespace wattshed {

/// What the controller knew and thought at the end of a round.
struct View {
  Snapshot snapshot{};
  Memory memory{};
  Now now{};
  /// Whether a round has been finished.
  bool ready = false;
};

struct RoundSummary {
  std::vector<Decision> decisions{};
  /// The wall time of a round that ran a strategy.
  std::optional<Seconds> planningTime{};
};

/// Joins what is stored, what is measured and `decide`. It has no thread and no clock of its own; see loop.h.
/// Thread-safe, and nothing that only reads ever waits for planning.
class Controller {
 public:
  /// `hasTelemetry`: whether `observe` will ever be called.
  Controller(Store& store, const ControlSettings& settings, bool hasTelemetry, ClusterSource cluster = {});

  const ControlSettings& settings() const { return settings_; }
  Registry& registry() { return registry_; }
  const DecisionLog& decisions() const { return decisions_; }
  std::shared_ptr<const View> view() const { return view_.get(); }

  void observe(Readings readings) { readings_.set(std::move(readings)); }
  void report(const JobRecord& job, const Report& report);
  /// Also forgets its reports, which a job made again under the same name must not inherit.
  bool removeJob(const std::string& id);

  /// Takes in what others have written to the store. Throws StoreError.
  void reload();
  /// In place of rounds, for a replica that does not lead: shows what is stored, and decides nothing.
  void standBy(Now now);

  /// Decides and publishes once. Throws StoreError, after which the next round starts from what is stored.
  RoundSummary runRound(Now now);
  /// Publishes exactly the proposal, or returns why it is out of date. Approving it again changes nothing.
  std::optional<std::string> approve(const std::string& id, Now now);

  /// Stores what has been learned since it last was, as before a stop. Throws StoreError.
  void saveLearning(Now now);

  /// Called after each round, on its thread. Set it before the first.
  std::function<void(const RoundSummary&)> onRound;

 private:
  Snapshot takeSnapshot(Now now);
  RoundSummary decideAndPublish(Snapshot snapshot, Now now);
  void storeLearning(Instant now);
  bool wasApproved(const std::string& id) const;

  const ControlSettings settings_;
  Registry registry_;
  DecisionLog decisions_;
  Shared<Readings> readings_;
  Shared<View> view_;

  std::mutex reporting_;
  std::map<std::string, Report> reports_;

  /// Guards all that follows.
  std::mutex deciding_;
  Observer observer_;
  Memory memory_;
  std::string savedLearning_;
  std::optional<Instant> learningSavedAt_;
};

}  // namespace wattshed
