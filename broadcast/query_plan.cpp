#include "broadcast/query_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "broadcast/min_cut.h"
#include "model/text.h"

namespace wattshed::broadcast {

Strategy readStrategy(const Field& name) { return static_cast<Strategy>(name.oneOf(kStrategyNames)); }

QueryPlan makePlan(const VertexTree& tree, const PlanOptions& options) {
  QueryPlan plan{options};
  switch (options.strategy) {
    case Strategy::ServerOps:
      plan.cut.assign(tree.streams.size(), true);
      break;
    case Strategy::DataMinCut:
      plan.cut = minimumCut(tree, dataLabels(tree));
      break;
    case Strategy::PowerMinCut:
      plan.cut = minimumCut(tree, powerLabels(tree));
      break;
    case Strategy::Bose: {
      RunningCut running(tree);
      runBose(running, options.explain ? &plan.trace : nullptr);
      plan.cut = running.cut();
      break;
    }
    case Strategy::Optimize: {
      BestCut best = findBestCut(tree, options.limits);
      plan.cut = std::move(best.cut);
      plan.proven = best.proven;
      break;
    }
  }
  plan.outcome = outcomeOf(tree, plan.cut);
  return plan;
}

std::vector<std::string> describeFlags(const VertexTree& tree, const QueryPlan& plan) {
  const Outcome& outcome = plan.outcome;
  const double cycle = tree.network.channel.cycleSeconds;
  std::vector<std::string> flags;
  if (!outcome.fitsCycle) {
    flags.push_back(fmt::format("the broadcast does not fit into one cycle: it takes {:.4g} s of {:g}",
                                outcome.broadcastSeconds, cycle));
  }
  if (outcome.slowClients > 0) {
    const auto slowest = std::ranges::max_element(outcome.clients, {}, &ClientOutcome::processingSeconds);
    const Client& client = tree.network.clients[static_cast<std::size_t>(slowest - outcome.clients.begin())];
    flags.push_back(
        fmt::format("{} too slow for this cut: {} needs {:.4g} s for a cycle of {:g}",
                    outcome.slowClients == 1 ? "1 client is" : counted(outcome.slowClients, "client") + " are",
                    inQuotes(client.name), slowest->processingSeconds, cycle));
  }
  return flags;
}

std::vector<std::string> namesOf(const VertexTree& tree, const std::vector<std::size_t>& streams) {
  std::vector<std::string> names;
  names.reserve(streams.size());
  for (const std::size_t stream : streams) names.push_back(tree.streams[stream].name);
  return names;
}

std::vector<std::string> serverOperators(const VertexTree& tree, const Cut& cut) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < cut.size(); ++i) {
    if (cut[i] && !tree.streams[i].isSource()) names.push_back(tree.streams[i].name);
  }
  return names;
}

}  // namespace wattshed::broadcast
