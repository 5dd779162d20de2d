#include "placement/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output.h"
#include "cli/planning.h"
#include "model/text.h"

namespace wattshed {
namespace {

std::string nodesWithCounts(const std::vector<std::string>& nodes) {
  std::vector<std::string> parts;
  for (const auto& [node, tasks] : tasksPerNode({{"", nodes}}))
    parts.push_back(tasks == 1 ? node : fmt::format("{} x{}", node, tasks));
  return joined(parts);
}

void printTables(const Plan& plan, const PlanningInput& input) {
  Table operators({"JOB", "OPERATOR", "NODES"});
  Table jobs({"JOB", "TASKS", "MODE", "LATENCY", "MAX LATENCY"});
  for (std::size_t i = 0; i < plan.jobs.size(); ++i) {
    const StreamJob& job = input.requests[i].job;
    if (plan.jobs[i].obstacle) continue;
    for (const Operator& op : job.spec.operators)
      operators.add({job.id(), op.name, nodesWithCounts(plan.jobs[i].assignments.at(op.name))});
    const auto most = job.spec.maxLatencyMs;
    const bool over = most && plan.jobs[i].latencyMs > *most + 1e-6;
    jobs.add({job.id(), std::to_string(job.spec.taskCount()), input.requests[i].starved ? "performance" : "energy",
              fmt::format("{:.1f} ms", plan.jobs[i].latencyMs),
              most ? fmt::format("{:g} ms{}", *most, over ? " (exceeded)" : "") : ""});
  }
  Table nodes({"NODE", "ZONE", "TASKS", "CPU", "MEMORY", "WATTS"});
  for (std::size_t i = 0; i < plan.nodes.size(); ++i) {
    const Node& node = input.fleet.nodes[i];
    const NodeUse& use = plan.nodes[i];
    nodes.add({node.name, node.zone, std::to_string(use.tasks), percent(use.utilization),
               percent((node.background.memory + use.used.memory) / node.memory), fmt::format("{:.1f}", use.watts)});
  }
  for (const Table* table : {&operators, &nodes, &jobs}) {
    table->print();
    fmt::print("\n");
  }
  const auto used = std::ranges::count_if(plan.nodes, [](const NodeUse& use) { return use.tasks > 0; });
  fmt::print("{}: {:.1f} W modelled, {:.1f} W above the empty fleet, on {} of {}\n", nameOf(plan.strategy), plan.watts,
             plan.watts - plan.emptyWatts, used, counted(plan.nodes.size(), "node"));
}

int run(const Arguments& arguments) {
  const Format format = outputFormat(arguments);
  const SearchOptions options = searchOptions(arguments);
  const PlanningInput input = readPlanningInput(arguments);
  const Plan plan = makePlan(input.fleet, input.requests, options);
  if (format != Format::Table) {
    printDocument(writePlan(plan, input.fleet, input.requests), format);
  } else if (plan.complete()) {
    printTables(plan, input);
  }
  for (const std::string& line : describeObstacles(plan, input.requests))
    fmt::print(stderr, "wattshed: no placement for {}\n", line);
  return plan.complete() ? kExitOk : kExitNoPlacement;
}

}  // namespace

Command planCommand() {
  Command command{.name = "plan", .summary = "Place jobs on a fleet once, from files", .run = run};
  command.notes = "Example: wattshed plan -f examples/paper-2a.yaml --strategy r-storm -o json";
  return command.with(planningInputFlags()).with({strategyFlag()}).with(searchFlags()).with({outputFlag()});
}

}  // namespace wattshed
