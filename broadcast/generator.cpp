#include "broadcast/generator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "model/value.h"

namespace wattshed::broadcast {
namespace {

constexpr std::size_t kMostDrawnQueries = 3;

// The standard's distributions differ between libraries; its engine does not.
class Lots {
 public:
  explicit Lots(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  double share() { return std::ldexp(static_cast<double>(engine_() >> 11U), -53); }
  double between(double least, double most) { return rounded(least + (most - least) * share(), 3); }
  /// A whole number, each order of magnitude as likely as the next.
  double scale(double least, double most) { return std::round(least * std::pow(most / least, share())); }

 private:
  std::mt19937_64 engine_;
};

Operator drawOperator(Lots& lots, std::size_t number, const std::string& input) {
  Operator op{.type = static_cast<OperatorType>(lots.below(kOperatorTypeNames.size())), .input = input};
  op.name = fmt::format("{}-{}", kOperatorTypeNames.at(static_cast<std::size_t>(op.type)), number);
  const bool heavy = op.type == OperatorType::Join || op.type == OperatorType::Aggregate;
  op.cyclesPerTuple = heavy ? lots.scale(10'000, 500'000) : lots.scale(1'000, 50'000);
  switch (op.type) {
    case OperatorType::Select:
      op.selectivity = lots.between(0.05, 0.9);
      break;
    case OperatorType::Project:
      op.projectivity = lots.between(0.2, 0.9);
      break;
    case OperatorType::Join:
      op.selectivity = lots.between(1, 2.5);
      op.projectivity = lots.between(1.2, 2.5);
      break;
    case OperatorType::Aggregate:
      op.selectivity = lots.between(0.05, 0.5);
      op.projectivity = lots.between(0.5, 1.5);
      break;
  }
  return op;
}

/// Returns each query's last operator.
std::vector<std::string> addQueries(const Workload& workload, Lots& lots, QueryNetwork& network) {
  std::vector<std::vector<std::string>> paths;
  std::vector<std::string> results;
  while (paths.size() < workload.queries) {
    std::vector<std::string> path{network.sources[lots.below(workload.sources)].name};
    if (!paths.empty() && lots.share() < workload.sharing) {
      path = paths[lots.below(paths.size())];
      path.resize(2 + lots.below(path.size() - 2));
    }
    const std::size_t length = std::max(path.size(), 2 + lots.below(kLongestGeneratedQuery - 1));
    while (path.size() <= length) {
      network.operators.push_back(drawOperator(lots, network.operators.size() + 1, path.back()));
      path.push_back(network.operators.back().name);
    }
    results.push_back(path.back());
    paths.push_back(std::move(path));
  }
  return results;
}

void addClients(const Workload& workload, const std::vector<std::string>& queries, Lots& lots, QueryNetwork& network) {
  std::vector<double> popularity;
  for (double total = 0; popularity.size() < queries.size(); popularity.push_back(total)) {
    total += std::pow(static_cast<double>(popularity.size() + 1), -workload.skew);
  }
  for (std::size_t i = 0; i < workload.clients; ++i) {
    Client client{fmt::format("client-{}", i + 1), 1e6 * lots.scale(300, 2'000), lots.between(0.3, 1.5),
                  lots.between(0.6, 1.4), lots.between(0.002, 0.02)};
    for (std::size_t own = i; own < queries.size(); own += workload.clients) client.queries.push_back(queries[own]);
    for (const std::size_t wanted = 1 + lots.below(kMostDrawnQueries); client.queries.size() < wanted;) {
      const auto drawn = std::ranges::lower_bound(popularity, lots.share() * popularity.back()) - popularity.begin();
      client.queries.push_back(queries[static_cast<std::size_t>(drawn)]);
    }
    std::ranges::sort(client.queries);
    client.queries.erase(std::ranges::unique(client.queries).begin(), client.queries.end());
    network.clients.push_back(std::move(client));
  }
}

}  // namespace

QueryNetwork generateNetwork(const Workload& workload) {
  Lots lots(workload.seed);
  // The channel grows with the queries, so that their results still fit into a cycle.
  const double bytesPerSecond = std::max(1e6, 2.5e4 * static_cast<double>(workload.queries));
  QueryNetwork network{
      {.name = fmt::format("generated-{}", workload.seed)}, {workload.organization, bytesPerSecond}, 3e10};
  for (std::size_t i = 0; i < workload.sources; ++i) {
    network.sources.push_back({fmt::format("source-{}", i + 1), lots.scale(20, 300), lots.scale(50, 200)});
  }
  addClients(workload, addQueries(workload, lots, network), lots, network);
  return network;
}

}  // namespace wattshed::broadcast
