#include "controller/decide.h"

#include <algorithm>

#include "controller/calibration.h"
#include "controller/fleet_changes.h"
#include "controller/job_health.h"
#include "controller/node_history.h"
#include "controller/proposals.h"
#include "controller/relief.h"
#include "controller/repairs.h"
#include "controller/savings.h"

namespace wattshed {
namespace {

/// Long enough for a server to be switched on and boot.
constexpr Seconds kWantedFor{1200};
constexpr Seconds kProposalLifetime{3600};

void trackSight(const Snapshot& snapshot, Memory& memory, std::vector<Decision>& notes) {
  if (std::exchange(memory.blind, snapshot.blind()) == snapshot.blind()) return;
  notes.push_back({Trigger::Telemetry, Action::Noted, "",
                   memory.blind ? "the controller is blind, and placements hold: " + snapshot.readings->blindBecause
                                : "readings are back"});
}

/// What calls for a review of every placement, if anything does.
std::optional<Cause> findOccasion(const Situation& situation, Memory& memory) {
  const Snapshot& snapshot = situation.snapshot;
  std::optional<Cause> cause;
  for (const auto& entry : memory.jobs) {
    if (snapshot.job(entry.first) == nullptr) cause = {Trigger::JobRemoved, "the job " + entry.first + " was removed"};
  }
  std::erase_if(memory.jobs, [&](const auto& entry) { return snapshot.job(entry.first) == nullptr; });

  const std::optional<Cause> edit = findEdit(*memory.inventory, *snapshot.inventory);
  memory.inventory = snapshot.inventory;
  if (auto change = findChange(*memory.baseline, situation.fleet, situation.settings.driftShare)) {
    cause = std::move(change);
  }
  const bool membership = cause && (cause->trigger == Trigger::NodeJoined || cause->trigger == Trigger::NodeLost);
  if (edit && !membership) cause = edit;
  const Seconds period = situation.settings.period;
  if (!cause && period.count() > 0 && situation.now.at - memory.reviewedAt >= period && !snapshot.blind()) {
    cause = {Trigger::Period, "periodic review"};
  }
  return cause;
}

void callReview(const Situation& situation, Memory& memory, const Cause& cause) {
  memory.baseline = std::make_shared<const Fleet>(situation.fleet);
  memory.reviewedAt = situation.now.at;
  for (auto& [id, job] : memory.jobs) {
    const JobView* view = situation.snapshot.job(id);
    if (view->placement() != nullptr && (!job.review || cause.trigger != Trigger::Period)) job.review = cause;
    job.failure.reset();
  }
}

/// Forgets problems that have passed.
void trackProblems(const Board& board, Memory& memory, Instant now) {
  const auto overloads = board.pressingOverloads();
  for (std::size_t index = 0; index < board.size(); ++index) {
    JobMemory& job = memory.jobs.at(board.job(index).id);
    job.overloaded.update(!overloads[index].empty(), now);
    const bool well =
        board.job(index).record->placedAsSpecified() && !job.overloaded.running() && !job.inBreach.running();
    if (job.problem.empty() || !well || !board.checkAlone(index).faults.empty()) continue;
    job.problem.clear();
    job.verdictsGiven.clear();
    job.failure.reset();
  }
}

/// The board after the steps that are queued already.
void applyQueue(Agenda& agenda) {
  for (const Step& step : agenda.memory.queue) {
    const std::size_t job = agenda.board.indexOf(step.job);
    if (job < agenda.board.size() && agenda.board.job(job).record->generation == step.generation) {
      agenda.board.apply(step);
    }
  }
}

void planAll(Agenda& agenda) {
  applyQueue(agenda);
  planRepairs(agenda);
  planRelief(agenda);
  planSavings(agenda);
  planCalibration(agenda);
}

/// Plans the round again as if the nodes that are switched off were on. Those that make a better plan are wanted.
void findWantedNodes(const Agenda& real, Memory before, Memory& memory) {
  const Situation& situation = real.board.situation();
  Fleet awake = situation.fleet;
  for (Node& node : awake.nodes) {
    if (!memory.nodes.at(node.name).off || situation.snapshot.inventory->drained.contains(node.name)) continue;
    node.down = false;
    node.power.standbyWatts = node.power.standbyWatts.value_or(0);
  }
  const Situation supposed(situation.snapshot, situation.settings, std::move(awake), situation.now);
  Agenda other(supposed, before);
  planAll(other);

  Board actual(supposed);
  for (const Step& step : real.steps) actual.apply(step);
  const bool cheaper =
      actual.burden() - other.board.burden() > situation.settings.policy.minGain * actual.burdenAboveEmpty();
  if (!real.shortOfRoom && !cheaper) return;
  for (const Step& step : other.steps) {
    for (const auto& entry : tasksPerNode(step.arrangement.assignments)) {
      if (NodeMemory& node = memory.nodes.at(entry.first); node.off) node.wantedUntil = situation.now.at + kWantedFor;
    }
  }
}

/// A proposal holds its jobs until it is approved, so it goes when it is stale or when the fleet has changed under it.
void pruneProposals(const Board& board, Memory& memory, const std::optional<Cause>& occasion) {
  const Instant now = board.situation().now.at;
  std::erase_if(memory.proposals, [&](const Proposal& proposal) {
    const bool advised = std::ranges::any_of(proposal.steps, [&](const Step& step) {
      return board.indexOf(step.job) < board.size() && board.job(board.indexOf(step.job)).policy.advisory;
    });
    const bool superseded =
        occasion && (occasion->trigger != Trigger::Period || now - proposal.madeAt.at > kProposalLifetime);
    if (advised && !superseded && !whyOutOfDate(board, proposal)) return false;
    for (const Step& step : proposal.steps) {
      const auto job = memory.jobs.find(step.job);
      if (job != memory.jobs.end() && !job->second.review) {
        job->second.review = Cause{Trigger::Period, "a proposal lapsed"};
      }
    }
    return true;
  });
}

}  // namespace

Round decide(const Snapshot& snapshot, Memory memory, const ControlSettings& settings, Now now) {
  Round round;
  trackSight(snapshot, memory, round.notes);
  trackNodes(snapshot, memory, settings, now.at);
  for (const JobView& job : snapshot.jobs) trackJob(job, memory.jobs[job.id], settings, now, round.notes);

  const Situation situation(snapshot, settings, usableFleet(snapshot, memory, now.at), now);
  trackCalibration(snapshot, memory.calibration, settings);
  if (!memory.baseline) {
    // A restart is no reason to move anything.
    memory.calibration.movesLeft = 0;
    memory.baseline = std::make_shared<const Fleet>(situation.fleet);
    memory.reviewedAt = now.at;
    if (!memory.inventory) memory.inventory = snapshot.inventory;
  }
  const std::optional<Cause> occasion = findOccasion(situation, memory);
  if (occasion) callReview(situation, memory, *occasion);

  Agenda agenda(situation, memory);
  trackProblems(agenda.board, memory, now.at);
  pruneProposals(agenda.board, memory, occasion);
  const bool anyOff = std::ranges::any_of(memory.nodes, [](const auto& entry) { return entry.second.off; });
  Memory beforePlanning = anyOff ? memory : Memory{};
  planAll(agenda);
  round.planned = situation.searches > 0;
  if (anyOff && round.planned) findWantedNodes(agenda, std::move(beforePlanning), memory);

  round.notes.insert(round.notes.end(), agenda.notes.begin(), agenda.notes.end());
  memory.queue.insert(memory.queue.end(), agenda.steps.begin(), agenda.steps.end());
  round.publications = releaseSteps(situation, memory, round.notes);
  round.memory = std::move(memory);
  return round;
}

std::optional<std::string> acceptProposal(const std::string& id, const Snapshot& snapshot, Memory& memory,
                                          const ControlSettings& settings, Now now) {
  const auto found = std::ranges::find(memory.proposals, id, &Proposal::id);
  if (found == memory.proposals.end()) return "it has been replaced or withdrawn, or never existed";
  trackNodes(snapshot, memory, settings, now.at);
  const Situation situation(snapshot, settings, usableFleet(snapshot, memory, now.at), now);
  Agenda agenda(situation, memory);
  applyQueue(agenda);
  if (auto reason = whyOutOfDate(agenda.board, *found)) return reason;
  memory.queue.insert(memory.queue.end(), found->steps.begin(), found->steps.end());
  memory.proposals.erase(found);
  return std::nullopt;
}

}  // namespace wattshed
