#include "tests/broadcast/networks.h"

#include <random>

#include "broadcast/network_manifest.h"
#include "model/document.h"
#include "tests/support/fixtures.h"

namespace wattshed::broadcast {

QueryNetwork networkOf(const std::string& spec, std::vector<std::string>* warnings) {
  const Value document = parseDocument(manifestOf("QueryNetwork", "test", spec), "test.yaml");
  std::vector<std::string> ignored;
  return readNetwork(Field(document, "test.yaml"), warnings != nullptr ? *warnings : ignored);
}

QueryNetwork oddNetwork(unsigned seed, std::size_t operators) {
  std::mt19937 random(seed);
  const auto oneOf = [&](std::initializer_list<double> choices) { return choices.begin()[random() % choices.size()]; };
  QueryNetwork network{{.name = "odd"},
                       {seed % 2 == 0 ? Organization::Sorted : Organization::Indexed, 1e5, 2, oneOf({0, 16, 500})},
                       1e9};
  std::vector<std::string> streams;
  for (std::size_t i = 0, count = 1 + random() % 3; i < count; ++i) {
    streams.push_back("s" + std::to_string(i));
    network.sources.push_back({streams.back(), oneOf({50, 100}), oneOf({40, 80})});
  }
  for (std::size_t i = 0; i < operators; ++i) {
    const std::string input = random() % 2 == 0 ? streams.back() : streams[random() % streams.size()];
    streams.push_back("o" + std::to_string(random() % 100) + "-" + std::to_string(i));
    network.operators.push_back({streams.back(), OperatorType::Join, input, oneOf({0, 3e3, 2e4, 9e4, 4e5}),
                                 oneOf({0, 0.1, 0.5, 0.5, 1, 1, 1, 1, 2, 2, 3}), oneOf({0.5, 1, 1, 1.7})});
  }
  for (std::size_t i = 0, count = 1 + random() % (operators + 1); i < count; ++i) {
    Client client{"c" + std::to_string(i), oneOf({2e8, 1e9}), oneOf({0.3, 1}), oneOf({0.5, 1.2}),
                  oneOf({0, 0.01, 0.1})};
    for (std::size_t left = 1 + random() % 4; left > 0; --left)
      client.queries.push_back(streams[random() % streams.size()]);
    network.clients.push_back(client);
  }
  return network;
}

Cut cutWith(const VertexTree& tree, const std::set<std::string>& serverOperators) {
  Cut cut = tree.atSources();
  for (std::size_t i = 0; i < cut.size(); ++i) cut[i] = cut[i] || serverOperators.contains(tree.streams[i].name);
  return cut;
}

void forEveryCut(const VertexTree& tree, const std::function<void(const Cut&)>& visit) {
  Cut cut = tree.atSources();
  const std::function<void(std::size_t)> decide = [&](std::size_t next) {
    if (next == tree.needed) {
      visit(cut);
      return;
    }
    decide(next + 1);
    if (tree.streams[next].isSource() || !cut[tree.streams[next].input]) return;
    cut[next] = true;
    decide(next + 1);
    cut[next] = false;
  };
  decide(0);
}

}  // namespace wattshed::broadcast
