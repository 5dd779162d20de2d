#include "placement/optimize/repair.h"

namespace wattshed::optimize {
namespace {

/// Only the tasks that are new, are away from home, or are at a home that cannot hold all that belongs there.
Scope displacedTasks(const State& state) {
  const Instance& instance = state.instance();
  Packing atHome(instance);
  for (TaskId task = 0; task < instance.tasks.size(); ++task) atHome.relocate(task, instance.tasks[task].home);
  Scope scope(state);
  std::erase_if(scope.tasks, [&](TaskId task) {
    const NodeId home = instance.tasks[task].home;
    const bool settled = state.seating()[task] == home && !atHome.overloaded(home);
    if (settled) scope.taskIsOpen[task] = 0;
    return settled;
  });
  return scope;
}

/// Moves start from these tasks and from the others of their jobs, and may displace any task.
Scope withTheirJobs(const State& state, const std::vector<TaskId>& tasks) {
  const Instance& instance = state.instance();
  std::vector<bool> involved(instance.jobs.size());
  for (const TaskId task : tasks) involved[instance.tasks[task].job] = true;
  Scope scope(state);
  std::erase_if(scope.tasks, [&](TaskId task) { return !involved[instance.tasks[task].job]; });
  scope.tasks.insert(scope.tasks.end(), tasks.begin(), tasks.end());
  return scope;
}

std::size_t troubledTaskCount(const State& state) {
  std::size_t count = 0;
  for (TaskId task = 0; task < state.seating().size(); ++task) {
    const NodeId node = state.seating()[task];
    const bool late = state.timing().reading(state.instance().tasks[task].job).strain > 0;
    if (node != kNoNode && (late || state.packing().overloaded(node))) ++count;
  }
  return count;
}

/// Watts hardly count: the unit is what a move costs in the first rounds.
Schedule repairSchedule(const State& state, int round, Random& random) {
  constexpr int kGentleRounds = 3;
  const double unit = 100 * state.instance().taskWatts;
  const bool gentle = round < kGentleRounds;
  const double heat = gentle ? 0.1 : random.magnitude(0.05, 3);
  const double firstOverloadPrice = gentle ? 3 : random.magnitude(0.5, 10);
  const double movePrice = gentle ? 1 : random.magnitude(0.01, 1);
  const auto growth = static_cast<std::uint64_t>(std::min(round, 12)) + 1;
  return {.work = growth * (1000 + 150 * troubledTaskCount(state)),
          .temperature = {unit * heat, unit * heat / 20},
          .overloadPrice = {unit * firstOverloadPrice, unit * firstOverloadPrice * (gentle ? 100 : 20)},
          .strainPrice = {unit * (gentle ? 1 : random.magnitude(0.1, 3)), unit * (gentle ? 30 : 3)},
          .movePrice = {unit * movePrice, unit * movePrice},
          .untilValid = true};
}

/// Limits that the late jobs just meet, but for one of them, which must do a little better. Strain is a sum over
/// tasks; under a limit that is far off, its least is not where the least latency is.
Goal withinReach(const State& state, Goal goal, Random& random) {
  std::vector<JobId> late;
  for (JobId job = 0; job < goal.limitsMs.size(); ++job) {
    const Timing::Reading& reading = state.timing().reading(job);
    if (reading.strain == 0) continue;
    goal.limitsMs[job] = reading.latencyMs;
    late.push_back(job);
  }
  goal.limitsMs[random.among(late)] -= 100 * kLatencySlackMs;
  return goal;
}

}  // namespace

Goal fewestMoves(const Instance& instance, std::vector<double> limitsMs) {
  return {.limitsMs = std::move(limitsMs), .moveCostWatts = instance.wattsRange};
}

Candidate repair(State& state, Candidate start, const Goal& goal, Effort& effort, Random& random) {
  constexpr int kPatience = 40;
  Candidate best = std::move(start);
  for (int round = 0, idle = 0; idle < kPatience && !best.score.meetsLimits() && !effort.exhausted(); ++round, ++idle) {
    state.reset(best.seating, goal);
    if (round > 2 && round % 2 == 0 && best.score.faults == 0)
      state.reset(best.seating, withinReach(state, goal, random));
    const Schedule schedule = repairSchedule(state, round, random);
    state.reset(anneal(state, round == 0 ? displacedTasks(state) : Scope(state), schedule, effort, random), goal);
    effort.charge(3 * best.seating.size());
    const Candidate found = state.candidate();
    const Score before = best.score;
    if (!best.improveTo(found)) continue;
    if (found.score.faults < before.faults || found.score.lateMs < before.lateMs - kLatencySlackMs) idle = 0;
  }
  return best;
}

Candidate tidy(State& state, Candidate start, const Goal& goal, Effort& effort, Random& random) {
  constexpr int kRounds = 4;
  const Instance& instance = state.instance();
  const double hard = prohibitive(instance);
  Candidate best = std::move(start);
  for (int round = 0; round < kRounds && !effort.exhausted(); ++round) {
    const bool last = round + 1 == kRounds || best.score.moves == 0;
    state.reset(best.seating, goal);
    // The first and last rounds only descend. Those between may break limits on the way, to trade moves for fewer.
    const bool descends = round == 0 || last;
    Scope scope = displacedTasks(state);
    const double move = goal.moveCostWatts;
    Schedule schedule{.work = 2000 + 300 * std::min<std::size_t>(scope.tasks.size(), 1000),
                      .temperature = {instance.taskWatts / 5, instance.taskWatts / 500},
                      .overloadPrice = {hard, hard},
                      .strainPrice = {hard, hard},
                      .movePrice = {move, move}};
    if (!descends) {
      scope = withTheirJobs(state, scope.tasks);
      schedule.temperature = {move / 2, move / 20};
      schedule.overloadPrice = schedule.strainPrice = {move / 2, hard};
    }
    state.reset(anneal(state, std::move(scope), schedule, effort, random), goal);
    best.improveTo(state.candidate());
    if (last) break;
  }
  return best;
}

}  // namespace wattshed::optimize
