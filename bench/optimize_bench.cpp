// What the controller pays for a call, without reading or printing. bench/quality.py measures the plans.
#include <benchmark/benchmark.h>

#include <algorithm>

#include "bench/case_generator.h"
#include "placement/replan.h"

namespace wattshed {
namespace {

void repairAfterLosingTheBusiestOfAThousandNodes(benchmark::State& state) {
  GeneratedCase generated = generateCase({.nodes = 1000, .zones = 50, .jobs = 100, .tasksPerJob = 100}, 1);
  std::vector<JobRequest> requests = freshRequests(generated.jobs);
  const Plan running = makePlan(generated.fleet, requests, {.workLimit = 500 * kWorkPerMillisecond});
  applyPreviousPlan(running, requests);
  const auto busiest = std::ranges::max_element(running.nodes, {}, &NodeUse::tasks);
  generated.fleet.nodes[static_cast<std::size_t>(busiest - running.nodes.begin())].down = true;
  Plan plan;
  while (state.KeepRunning()) plan = makePlan(generated.fleet, requests, {.repairOnly = true});
  if (!plan.complete() || !plan.meetsLatencyBounds()) state.SkipWithError("the plan is not valid");
  state.counters["lostTasks"] = static_cast<double>(busiest->tasks);
  state.counters["moves"] = static_cast<double>(changeOf(plan, generated.fleet, requests).moves.size());
}

/// With no work, this is the fixed cost of a call.
void twentyNodesWithAWorkLimit(benchmark::State& state) {
  const GeneratedCase generated = generateCase({.nodes = 20, .zones = 4, .jobs = 3, .tasksPerJob = 20}, 1);
  const std::vector<JobRequest> requests = freshRequests(generated.jobs);
  const SearchOptions options{.threads = 1, .workLimit = static_cast<std::uint64_t>(state.range(0))};
  while (state.KeepRunning()) state.counters["modelledWatts"] = makePlan(generated.fleet, requests, options).watts;
}

BENCHMARK(repairAfterLosingTheBusiestOfAThousandNodes)->Unit(benchmark::kMillisecond)->Iterations(20);
BENCHMARK(twentyNodesWithAWorkLimit)
    ->Unit(benchmark::kMillisecond)
    ->Arg(0)
    ->Arg(kWorkPerMillisecond)
    ->Arg(10 * kWorkPerMillisecond);

}  // namespace
}  // namespace wattshed
