// The paper's equations, on examples worked out on paper.
#include <gmock/gmock.h>

#include <random>

#include "broadcast/running_cut.h"
#include "tests/broadcast/networks.h"

namespace wattshed::broadcast {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// In a cycle of 2 s:  tuples  bytes   cycles
//   feed                 100   1,000
//   half                  50     500   100,000
//   wide                 100   3,000   200,000
//   rare                  10     100    50,000
//   news                  20     400
VertexTree workedExample(const std::string& organization, double bytesPerSecond = 10'000) {
  return VertexTree(networkOf("broadcast: {organization: " + organization + ", bytesPerSecond: " +
                              std::to_string(bytesPerSecond) + R"(, cycleSeconds: 2, indexEntryBytes: 50}
server: {cyclesPerSecond: 10000000}
sources: [{name: feed, tuplesPerSecond: 50, tupleBytes: 10}, {name: news, tuplesPerSecond: 10, tupleBytes: 20}]
operators:
  - {name: wide, type: join, input: half, cyclesPerTuple: 4000, selectivity: 2, projectivity: 3}
  - {name: half, type: select, input: feed, cyclesPerTuple: 1000, selectivity: 0.5}
  - {name: rare, type: select, input: feed, cyclesPerTuple: 500, selectivity: 0.1}
clients:
  - {name: a, cyclesPerSecond: 1000000, processWatts: 0.5, tuneWatts: 2, wakeJoules: 0.1, queries: [wide, rare]}
  - {name: b, cyclesPerSecond: 100000, processWatts: 1, tuneWatts: 1, wakeJoules: 0.01, queries: [wide, half]}
  - {name: c, cyclesPerSecond: 1000000, processWatts: 1, tuneWatts: 1, wakeJoules: 0.01, queries: [news]})"));
}

std::vector<std::string> orderOf(const VertexTree& tree, const Outcome& outcome) {
  std::vector<std::string> names;
  names.reserve(outcome.slots.size());
  for (const Slot& slot : outcome.slots) names.push_back(tree.streams[slot.stream].name);
  return names;
}

auto near(double value) { return DoubleNear(value, 1e-12); }

TEST(Outcome, ASortedBroadcastIsHeardFromItsStart) {
  const VertexTree tree = workedExample("sorted");
  const Outcome outcome = outcomeOf(tree, cutWith(tree, {"half", "rare"}));
  // 100, 250 and 400 bytes for each listener; they end at 0.01, 0.06 and 0.1 s.
  EXPECT_THAT(orderOf(tree, outcome), ElementsAre("rare", "half", "news"));
  EXPECT_THAT(outcome.broadcastBytes, near(1000));
  EXPECT_THAT(outcome.clients[0].responseSeconds, near(0.015 + 0.06 + 0.2));
  EXPECT_THAT(outcome.clients[1].responseSeconds, near(0.015 + 0.06 + 2));
  EXPECT_THAT(outcome.clients[2].responseSeconds, near(0.015 + 0.1));
  EXPECT_THAT(outcome.meanResponseSeconds, near((0.275 + 2.075 + 0.115) / 3));
  EXPECT_THAT(outcome.worstResponseSeconds, near(2.075));
  EXPECT_THAT(outcome.clients[0].tuningJoules, near(0.06 * 2 + 0.1));
  EXPECT_THAT(outcome.clients[0].processingJoules, near(0.2 * 0.5));
  EXPECT_THAT(outcome.joules(), near(0.32 + 2.07 + 0.11));
}

TEST(Outcome, AnIndexSavesListeningAndDelaysEveryone) {
  const VertexTree tree = workedExample("indexed");
  const Outcome outcome = outcomeOf(tree, cutWith(tree, {"half", "rare", "wide"}));
  // After an index of 200 bytes, they end at 0.03, 0.07, 0.12 and 0.42 s.
  EXPECT_THAT(orderOf(tree, outcome), ElementsAre("rare", "news", "half", "wide"));
  EXPECT_THAT(outcome.broadcastBytes, near(4000));
  EXPECT_THAT(outcome.clients[0].responseSeconds, near(0.035 + 0.42));
  EXPECT_THAT(outcome.clients[2].responseSeconds, near(0.035 + 0.07));
  // The index and `rare` are one stretch, and so are `half` and `wide`.
  EXPECT_THAT(outcome.clients[0].tuningJoules, near(0.33 * 2 + 2 * 0.1));
  EXPECT_THAT(outcome.clients[1].tuningJoules, near(0.37 + 2 * 0.01));
  EXPECT_THAT(outcome.clients[2].tuningJoules, near(0.06 + 2 * 0.01));
  EXPECT_EQ(outcome.processingJoules, 0);
}

TEST(Outcome, AClientRunsASharedOperatorOnce) {
  const VertexTree tree = workedExample("sorted");
  const Outcome outcome = outcomeOf(tree, tree.atSources());
  EXPECT_THAT(orderOf(tree, outcome), ElementsAre("news", "feed"));
  EXPECT_THAT(outcome.clients[1].responseSeconds, near(0 + 0.14 + 3));
}

TEST(Outcome, FlagsAnOverrunCycleAndASlowClientButNotAnExactFit) {
  const auto flags = [](double bytesPerSecond, const std::set<std::string>& onServer) {
    const VertexTree tree = workedExample("indexed", bytesPerSecond);
    return describeFlags(tree, {.outcome = outcomeOf(tree, cutWith(tree, onServer))});
  };
  EXPECT_THAT(flags(575, {"half", "rare"}), IsEmpty());
  EXPECT_THAT(flags(500, {"half", "rare"}), ElementsAre(HasSubstr("does not fit into one cycle: it takes 2.3 s of 2")));
  EXPECT_THAT(flags(10'000, {}), ElementsAre(HasSubstr("1 client is too slow for this cut: \"b\" needs 3 s")));
}

TEST(Outcome, NearlyEqualSizesAreOrderedByName) {
  const VertexTree tree(networkOf(R"(broadcast: {bytesPerSecond: 1}
server: {cyclesPerSecond: 1}
sources:
  - {name: b, tuplesPerSecond: 1, tupleBytes: 0.3}
  - {name: a, tuplesPerSecond: 3, tupleBytes: 0.1}
  - {name: z, tuplesPerSecond: 1, tupleBytes: 0.29999999}
clients: [{name: c, cyclesPerSecond: 1, processWatts: 1, tuneWatts: 1, wakeJoules: 1, queries: [a, b, z]}])"));
  EXPECT_THAT(orderOf(tree, outcomeOf(tree, tree.atSources())), ElementsAre("z", "a", "b"));
}

TEST(Outcome, RefusesACutThatIsNotClosedUpstream) {
  const VertexTree tree = workedExample("sorted");
  EXPECT_THROW(outcomeOf(tree, cutWith(tree, {"wide"})), std::logic_error);
}

TEST(RunningCut, AgreesWithTheOutcomeAfterAnyChanges) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const VertexTree tree(oddNetwork(seed, seed % 40));
    RunningCut running(tree);
    std::mt19937 random(seed);
    Cut cut = tree.atSources();
    for (int step = 0; step < 40; ++step) {
      for (std::size_t i = 0; i < tree.needed; ++i) {
        if (!tree.streams[i].isSource()) cut[i] = cut[tree.streams[i].input] && (random() % 6 == 0) != cut[i];
      }
      running.moveTo(cut);
      if (step % 4 == 3) continue;
      const Outcome outcome = outcomeOf(tree, cut);
      ASSERT_NEAR(running.tuningJoules(), outcome.tuningJoules, 1e-9) << "seed " << seed << ", step " << step;
      ASSERT_NEAR(tree.processingJoules(cut), outcome.processingJoules, 1e-9) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace wattshed::broadcast
