#include "cli/planning.h"

#include <fmt/format.h>

#include "cli/files.h"
#include "placement/plan.h"
#include "placement/plan_settings.h"

namespace wattshed {

Flag strategyFlag() {
  return {"--strategy", "NAME", fmt::format("One of {}", fmt::join(kStrategyNames, ", ")),
          std::string(nameOf(kDefaultStrategy))};
}

std::vector<Flag> searchFlags() {
  return {{"--budget", "DURATION", "The most wall time for a search; the greedy strategies do not search", "100ms"},
          {"--seed", "N", "Seed for a search; the greedy strategies draw no lots", "0"}};
}

SearchOptions searchOptions(const Arguments& arguments) {
  SearchOptions options;
  if (const auto strategy = arguments.find("--strategy")) options.strategy = readStrategy(*strategy);
  if (const auto budget = arguments.find("--budget")) options.budget = budget->duration();
  if (const auto seed = arguments.find("--seed")) options.seed = static_cast<std::uint64_t>(seed->integer());
  return options;
}

std::vector<Flag> planningInputFlags() {
  return {
      fileFlag(true),
      {.names = "--throughput",
       .valueName = "[JOB=]N",
       .help = "Sink throughput seen, in tuples/s; a job under its minThroughput is placed with a power weight of 0",
       .repeatable = true},
      {"--weights", "R,N,P", "Resource, network and power weights for every job, in place of its own"}};
}

PlanningInput readPlanningInput(const Arguments& arguments) {
  Manifests manifests = readManifests(arguments);
  manifests.requireComplete();
  PlanningInput input{std::move(*manifests.fleet), freshRequests(manifests.jobs)};
  for (const Value setting : arguments.all("--throughput"))
    applyThroughput(Field(setting, "", "--throughput"), input.requests);
  if (const auto weights = arguments.find("--weights")) applyWeights(*weights, input.requests);
  return input;
}

}  // namespace wattshed
