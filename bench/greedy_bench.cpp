#include <benchmark/benchmark.h>

#include "bench/case_generator.h"
#include "placement/plan.h"

namespace wattshed {
namespace {

/// The whole of `plan` but for reading and printing: indexing, placing and checking.
void tenThousandTasksOnAThousandNodes(benchmark::State& state, Strategy strategy) {
  const GeneratedCase generated = generateCase({.nodes = 1000, .zones = 50, .jobs = 100, .tasksPerJob = 100}, 1);
  const std::vector<JobRequest> requests = freshRequests(generated.jobs);
  while (state.KeepRunning()) {
    const Plan plan = makePlan(generated.fleet, requests, {strategy});
    if (!plan.complete()) state.SkipWithError("a job was not placed");
    state.counters["modelledWatts"] = plan.watts;
  }
}

BENCHMARK_CAPTURE(tenThousandTasksOnAThousandNodes, powerstorm, Strategy::PowerStorm)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(tenThousandTasksOnAThousandNodes, roundRobin, Strategy::RoundRobin)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(tenThousandTasksOnAThousandNodes, rStorm, Strategy::RStorm)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace wattshed
