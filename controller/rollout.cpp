#include "controller/rollout.h"

#include <algorithm>

#include "controller/damping.h"

namespace wattshed {
namespace {

Publication publicationOf(const Board& before, const Board& after, const Step& step, const Placement* current,
                          double latencyMs) {
  const JobView& job = before.job(before.indexOf(step.job));
  const Now now = before.situation().now;
  Publication result;
  result.placement = {.spec = job.spec(),
                      .arrangement = step.arrangement,
                      .reason = step.cause.text,
                      .latencyMs = rounded(latencyMs),
                      .latencyBoundMs = step.latencyBoundMs,
                      .decidedAt = now.unixSeconds,
                      .proposal = step.proposal};
  result.decision = {.trigger = step.cause.trigger,
                     .action = Action::Placed,
                     .job = step.job,
                     .reason = step.cause.text,
                     .wattsBefore = before.cost().watts,
                     .wattsAfter = after.cost().watts};
  if (!step.proposal.empty()) result.decision.reason += " (approved as " + step.proposal + ")";
  if (current == nullptr) return result;
  result.placement.history = historyAfter(job, *current, step, now);
  result.decision.tasksMoved = countMoves(current->assignments(), step.arrangement.assignments);
  if (current->assignments() == step.arrangement.assignments) result.decision.action = Action::Kept;
  if (result.decision.tasksMoved > 0U) result.decision.action = Action::Moved;
  return result;
}

/// All others, but for those that run without a placement and get their first from this queue: they wait for us.
std::vector<std::size_t> jobsToWaitFor(const Board& board, const Memory& memory) {
  std::vector<std::size_t> jobs;
  for (std::size_t job = 0; job < board.size(); ++job) {
    const std::string& id = board.job(job).id;
    const bool queued = std::ranges::find(memory.queue, id, &Step::job) != memory.queue.end();
    if (id != memory.queue.front().job && !(queued && board.arrangement(job).assignments.empty())) jobs.push_back(job);
  }
  return jobs;
}

void dropQueue(Memory& memory, const std::string& why, std::vector<Decision>& notes) {
  const Step& first = memory.queue.front();
  notes.push_back({first.cause.trigger, Action::Held, first.job, "a decided move was dropped: " + why});
  memory.queue.clear();
}

}  // namespace

std::vector<Publication> releaseSteps(const Situation& situation, Memory& memory, std::vector<Decision>& notes) {
  std::vector<Publication> released;
  if (memory.queue.empty()) return released;
  Board board(situation);
  bool blocked = false;
  while (!memory.queue.empty() && !blocked) {
    const Step& step = memory.queue.front();
    const std::size_t job = board.indexOf(step.job);
    if (job == board.size() || board.job(job).record->generation != step.generation) {
      dropQueue(memory, "the job has changed", notes);
      break;
    }
    Board after = board;
    after.apply(step);
    // A change of mode moves nothing, so it cannot make anything worse.
    const bool stays = board.job(job).record->placedAsSpecified() &&
                       board.arrangement(job).assignments == step.arrangement.assignments;
    JobVerdict verdict = after.checkAlone(job);
    if (!stays) verdict.overloads = after.overloads(step.squeeze)[job];
    if (!verdict.feasible() && (!stays || verdict.latencyMs == kUnreachable)) {
      dropQueue(memory, verdict.firstProblem(), notes);
      break;
    }
    blocked = !stays && !after.overloads(step.squeeze, jobsToWaitFor(board, memory))[job].empty();
    if (blocked) break;

    const auto earlier = std::ranges::find(released.rbegin(), released.rend(), step.job,
                                           [](const Publication& each) { return each.decision.job; });
    released.push_back(publicationOf(board, after, step,
                                     earlier != released.rend() ? &earlier->placement : board.job(job).placement(),
                                     verdict.latencyMs));
    board = std::move(after);
    memory.queue.pop_front();
    memory.queueBlocked.update(false, situation.now.at);
  }
  memory.queueBlocked.update(blocked, situation.now.at);
  if (memory.queueBlocked.lasted(situation.settings.applyTimeout, situation.now.at)) {
    dropQueue(memory, "another job has not left the room that it needs", notes);
    memory.queueBlocked.update(false, situation.now.at);
  }
  return released;
}

}  // namespace wattshed
