#include <gmock/gmock.h>

#include "broadcast/generator.h"
#include "broadcast/network_manifest.h"
#include "model/document.h"
#include "tests/broadcast/networks.h"
#include "tests/support/fixtures.h"

namespace wattshed::broadcast {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string op(const std::string& name, const std::string& input, const std::string& more = "") {
  return "\n  - {name: " + name + ", type: select, cyclesPerTuple: 1, input: " + input + more + "}";
}

std::string specWith(const std::string& operators, const std::string& queries = "a", const std::string& rate = "1") {
  return "broadcast: {bytesPerSecond: 1}\nserver: {cyclesPerSecond: 1}\nsources: [{name: feed, tuplesPerSecond: " +
         rate +
         ", tupleBytes: 1}]\nclients: [{name: c, cyclesPerSecond: 1, processWatts: 1, tuneWatts: 1, wakeJoules: 1, " +
         "queries: [" + queries + "]}]\noperators:" + operators;
}

std::string faultOf(const std::string& spec) {
  return errorOf([&] { const VertexTree tree(networkOf(spec)); });
}

TEST(NetworkManifest, ABadNetworkIsRefusedWithItsPlaceAndCause) {
  EXPECT_EQ(faultOf(specWith(op("a", "b") + op("b", "c") + op("c", "b"))),
            "test.yaml:12: spec.operators[2].input: the operators form a cycle: b reads c reads b");
  EXPECT_THAT(faultOf(specWith(op("a", "a"))), HasSubstr("cycle: a reads a"));
  EXPECT_THAT(faultOf(specWith(op("a", "fed"))),
              HasSubstr("unknown input: \"fed\" is neither a source nor an operator; did you mean \"feed\"?"));
  EXPECT_THAT(faultOf(specWith(op("a", "feed"), "other")), HasSubstr("queries[0]: unknown query: \"other\""));
  EXPECT_THAT(faultOf(specWith(op("a", "feed"), "")), HasSubstr("needs at least one query"));
  EXPECT_THAT(faultOf(specWith(op("a", "feed"), "a", "-5")),
              HasSubstr("tuplesPerSecond: must be at least 0, but is -5"));
  EXPECT_THAT(faultOf(specWith(op("feed", "feed"), "feed")), HasSubstr("duplicate: \"feed\""));
  EXPECT_THAT(faultOf(specWith(op("a", "[feed, feed]"))), HasSubstr("spec.operators[0].input"));
  EXPECT_THAT(faultOf(specWith(op("a", "feed", ", selectivty: 1"))), HasSubstr("did you mean \"selectivity\""));
}

TEST(NetworkManifest, LimitsHoldAtTheirEdges) {
  const auto chain = [](std::size_t length, const std::string& more) {
    std::string operators;
    for (std::size_t i = length; i > 0; --i) {
      operators += op("o" + std::to_string(i), i == 1 ? "feed" : "o" + std::to_string(i - 1), more);
    }
    return specWith(operators, "o" + std::to_string(length));
  };
  EXPECT_EQ(faultOf(chain(kLongestQuery, "")), "(nothing thrown)");
  EXPECT_THAT(faultOf(chain(kLongestQuery + 1, "")), HasSubstr("at most 100 operators"));
  EXPECT_THAT(faultOf(chain(40, ", selectivity: 1e15")), HasSubstr("\"o3\" puts out more than"));
  QueryNetwork crowded = networkOf(chain(kLongestQuery, ""));
  crowded.clients.resize(kMostMembers / kLongestQuery, crowded.clients.front());
  EXPECT_THAT(errorOf([&] { const VertexTree tree(crowded); }), HasSubstr("too large"));
}

TEST(NetworkManifest, WarnsOfWhatIsLikelyASlip) {
  std::vector<std::string> warnings;
  const VertexTree tree(networkOf(specWith(op("a", "feed", ", selectivity: 30") + op("b", "feed")), &warnings));
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr("this select adds tuples"), HasSubstr("no client asks for the result of \"b\"")));
  EXPECT_THAT(serverOperators(tree, makePlan(tree, {Strategy::ServerOps}).cut), ElementsAre("a", "b"));
}

TEST(NetworkManifest, StandsAloneAndOnlyWhereItIsAccepted) {
  const std::string text = manifestOf("QueryNetwork", "n", specWith(op("a", "feed")));
  EXPECT_THAT(errorOf([&] { Manifests().read(text, "f"); }), HasSubstr("only for `plan`"));
  const auto faultAfterIt = [&](const std::string& second) {
    Manifests manifests;
    std::optional<QueryNetwork> network;
    acceptNetwork(manifests, network);
    manifests.read(text, "f");
    EXPECT_EQ(network.value().operators.size(), 1U);
    return errorOf([&] { manifests.read(second, "g"); });
  };
  EXPECT_THAT(faultAfterIt(text), HasSubstr("duplicate: a QueryNetwork"));
  EXPECT_THAT(faultAfterIt(sourceFile("examples/paper-1.yaml")), HasSubstr("planned on its own"));
}

TEST(Generator, MakesAValidNetworkOfTheSizeAskedForAndTheSameForTheSameSeed) {
  const auto textOf = [](std::uint64_t seed) {
    return toYaml(writeNetwork(generateNetwork({.queries = 60, .clients = 25, .sources = 4, .seed = seed})));
  };
  EXPECT_EQ(textOf(1), textOf(1));
  EXPECT_NE(textOf(1), textOf(2));
  const Value document = parseDocument(textOf(1), "made.yaml");
  std::vector<std::string> warnings;
  const QueryNetwork network = readNetwork(Field(document, "made.yaml"), warnings);
  EXPECT_THAT(warnings, testing::IsEmpty());
  EXPECT_EQ(toYaml(writeNetwork(network)), textOf(1));
  std::set<std::string> queries;
  for (const Client& client : network.clients) queries.insert(client.queries.begin(), client.queries.end());
  EXPECT_EQ(std::tuple(queries.size(), network.clients.size(), network.sources.size()), std::tuple(60U, 25U, 4U));
}

}  // namespace
}  // namespace wattshed::broadcast
