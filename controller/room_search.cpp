#include "controller/room_search.h"

#include <fmt/format.h>

#include "controller/ordering.h"

namespace wattshed {
namespace {

struct Rung {
  double room;
  bool movesOthers;
};

std::vector<Rung> ladderFor(const Board& board, const Need& need) {
  bool elastic = need.mover.boost > 1;
  for (std::size_t each = 0; each < board.size(); ++each) {
    elastic = elastic || board.job(each).demand.anyLearned() || board.arrangement(each).boost > 1;
  }
  if (!elastic) return {{1, false}, {1, true}};
  std::vector<Rung> rungs{{1, false},   {0.6, false}, {1, true},   {0.6, true},
                          {0.3, false}, {0, false},   {0.3, true}, {0, true}};
  // For a job that runs anyway, too little room is better than a dead node or its engine's blind guess.
  const JobView& job = board.job(need.mover.job);
  if (need.urgency == Urgency::Evacuation || need.satisfiedBy || (job.placement() == nullptr && job.running)) {
    rungs.insert(rungs.end(), {{-0.15, false}, {-0.3, false}, {-0.5, false}});
  }
  return rungs;
}

std::vector<Mover> everyoneFreeToMove(Agenda& agenda, const Need& need) {
  const Board& board = agenda.board;
  const Urgency urgency = need.urgency == Urgency::Evacuation ? Urgency::Ordered : Urgency::Relief;
  const bool approved =
      board.job(need.mover.job).policy.advisory && board.job(need.mover.job).record->placedAsSpecified();
  std::vector<Mover> movers;
  for (std::size_t job = 0; job < board.size(); ++job) {
    const JobView& other = board.job(job);
    if (job == need.mover.job) {
      movers.push_back(need.mover);
    } else if (other.record->placedAsSpecified() && (approved || !other.policy.advisory) && !agenda.isSpokenFor(job) &&
               !agenda.hold(job, urgency)) {
      movers.push_back(board.asItIs(job));
    }
  }
  return movers;
}

/// The steps up to the needy job's last, if they meet the need.
std::vector<Step> stepsMeeting(const Board& start, const Need& need, std::vector<Step> targets) {
  const std::string& id = start.job(need.mover.job).id;
  for (Step& step : targets) {
    step.cause = step.job == id ? need.cause
                                : Cause{need.cause.trigger, fmt::format("making room for {}: {}", id, need.cause.text)};
    step.forced = need.urgency >= Urgency::Ordered;
    // Another job's own history must not take this for a change of its spec.
    if (step.job != id && need.cause.trigger == Trigger::JobChanged) step.cause.trigger = Trigger::Overload;
  }
  Board board = start;
  std::vector<Step> steps = orderSteps(board, std::move(targets));
  if (steps.empty() || !board.checkAlone(need.mover.job).faults.empty()) return {};
  const bool placed = std::ranges::find(steps, id, &Step::job) != steps.end();
  return (need.satisfiedBy ? need.satisfiedBy(board) : placed) ? steps : std::vector<Step>{};
}

/// Headroom is no reason to move a task that a repair could leave alone: of the repairs with more and with less of it,
/// this takes the first that moves the fewest.
SearchResult leastDisturbing(const Board& board, const Need& need, const std::vector<Rung>& ladder, double room,
                             SearchResult best) {
  const Assignments& before = board.arrangement(need.mover.job).assignments;
  const auto moves = [&](const SearchResult& found) {
    return countMoves(before, found.steps.front().arrangement.assignments);
  };
  std::size_t lost = 0;
  for (const auto& [name, tasks] : tasksPerNode(before)) {
    const Node* node = board.situation().checker.node(name);
    if (node == nullptr || node->down) lost += tasks;
  }
  for (const Rung& rung : ladder) {
    if (rung.movesOthers || rung.room >= room || rung.room < 0 || moves(best) <= lost) continue;
    SearchResult found = board.search({{need.mover}, rung.room, true});
    if (found.complete() && moves(found) < moves(best)) best = std::move(found);
  }
  return best;
}

}  // namespace

Room findRoom(Agenda& agenda, const Need& need) {
  const std::vector<Mover> everyone = everyoneFreeToMove(agenda, need);
  const auto own =
      static_cast<std::size_t>(std::ranges::find(everyone, need.mover.job, &Mover::job) - everyone.begin());
  Room room;
  const std::vector<Rung> ladder = ladderFor(agenda.board, need);
  for (const Rung& rung : ladder) {
    if (rung.movesOthers && everyone.size() == 1) continue;
    // Others move only as far as they must.
    SearchResult found = agenda.board.search(
        {rung.movesOthers ? everyone : std::vector{need.mover}, rung.room, need.repairOnly || rung.movesOthers});
    if (!found.complete()) {
      if (!rung.movesOthers && rung.room >= 0) room.obstacle = found.obstacles.front();
      if (rung.movesOthers && found.obstacles[own] && room.obstacle) {
        room.obstacle->proven = found.obstacles[own]->proven;
      }
      continue;
    }
    if (need.repairOnly && !rung.movesOthers)
      found = leastDisturbing(agenda.board, need, ladder, rung.room, std::move(found));
    room.full = rung.room == 1;
    room.steps = stepsMeeting(agenda.board, need, std::move(found.steps));
    // Less room cannot give the relief that more did not.
    if (!room.steps.empty() || (need.satisfiedBy && !rung.movesOthers)) break;
  }
  agenda.shortOfRoom = agenda.shortOfRoom || !room.full || room.steps.empty();
  return room;
}

}  // namespace wattshed
