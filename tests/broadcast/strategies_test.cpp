// Each strategy against brute force.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "broadcast/generator.h"
#include "broadcast/min_cut.h"
#include "tests/broadcast/networks.h"

namespace wattshed::broadcast {
namespace {

constexpr double kNoise = 1e-9;

QueryPlan planOf(const VertexTree& tree, Strategy strategy, std::uint64_t trials = 1'000'000) {
  return makePlan(tree, {strategy, {.trials = trials}, true});
}

double leastOverAllCuts(const VertexTree& tree, const std::function<double(const Cut&)>& measure) {
  double least = HUGE_VAL;
  forEveryCut(tree, [&](const Cut& cut) { least = std::min(least, measure(cut)); });
  return least;
}

/// The labels of the edges that it cuts; infinite if it splits a vertex.
double capacityOf(const VertexTree& tree, const EdgeLabels& labels, const Cut& cut) {
  double capacity = 0;
  for (std::size_t i = 0; i < tree.needed; ++i) {
    const auto& readers = tree.streams[i].readers;
    const auto served = std::ranges::count_if(readers, [&](std::size_t reader) { return cut[reader]; });
    if (served > 0 && served < std::ssize(readers)) return HUGE_VAL;
    if (cut[i]) capacity += served > 0 ? labels[i].result : labels[i].stream;
  }
  return capacity;
}

class SmallNetworks : public testing::TestWithParam<unsigned> {
 protected:
  /// Several for each test, since each is a process of its own.
  static void forEach(const std::function<void(const VertexTree&)>& check) {
    for (unsigned seed = GetParam(); seed < 160; seed += 2) {
      SCOPED_TRACE(seed);
      check(VertexTree(oddNetwork(seed, seed / 2 % 14)));
    }
  }
};

TEST_P(SmallNetworks, DataMinCutBroadcastsTheFewestBytesOfAnyCut) {
  forEach([](const VertexTree& tree) {
    EXPECT_NEAR(planOf(tree, Strategy::DataMinCut).outcome.broadcastBytes,
                leastOverAllCuts(tree, [&](const Cut& cut) { return outcomeOf(tree, cut).broadcastBytes; }), kNoise);
  });
}

TEST_P(SmallNetworks, PowerMinCutIsTheLeastCutOfItsOwnLabels) {
  forEach([](const VertexTree& tree) {
    const EdgeLabels labels = powerLabels(tree);
    const auto capacity = [&](const Cut& cut) { return capacityOf(tree, labels, cut); };
    EXPECT_NEAR(capacity(planOf(tree, Strategy::PowerMinCut).cut), leastOverAllCuts(tree, capacity), kNoise);
  });
}

TEST_P(SmallNetworks, PowerLabelsAreWhatClientsSpendOnTheirOwnStreamsAndOperators) {
  forEach([](const VertexTree& tree) {
    const EdgeLabels labels = powerLabels(tree);
    forEveryCut(tree, [&](const Cut& cut) {
      const double capacity = capacityOf(tree, labels, cut);
      if (std::isinf(capacity)) return;
      const Outcome outcome = outcomeOf(tree, cut);
      double joules = outcome.processingJoules;
      for (std::size_t client = 0; client < outcome.clients.size(); ++client) {
        for (const std::size_t stream : outcome.clients[client].streams) {
          joules += tree.streams[stream].bytes / 1e5 * tree.network.clients[client].tuneWatts;
        }
      }
      EXPECT_NEAR(capacity, joules, kNoise);
    });
  });
}

TEST_P(SmallNetworks, OptimizeFindsAndProvesTheOptimum) {
  forEach([](const VertexTree& tree) {
    const QueryPlan plan = planOf(tree, Strategy::Optimize);
    EXPECT_EQ(plan.proven, true);
    EXPECT_NEAR(plan.outcome.joules(),
                leastOverAllCuts(tree, [&](const Cut& cut) { return outcomeOf(tree, cut).joules(); }), kNoise);
  });
}

/// Replays the trace from DataMinCut's cut, with every figure worked out from scratch.
void checkTrace(const VertexTree& tree, const QueryPlan& bose) {
  Cut cut = planOf(tree, Strategy::DataMinCut).cut;
  Outcome now = outcomeOf(tree, cut);
  for (const Step& step : bose.trace) {
    Cut tried = cut;
    for (const std::size_t op : step.segment) tried[op] = true;
    const Outcome then = outcomeOf(tree, tried);
    ASSERT_NEAR(step.benefitJoules, now.processingJoules - then.processingJoules, kNoise);
    ASSERT_NEAR(step.costJoules, then.tuningJoules - now.tuningJoules, kNoise);
    if (step.moved) {
      ASSERT_GT(step.benefitJoules, step.costJoules);
      cut = tried;
      now = then;
    }
    ASSERT_NEAR(step.joules, now.joules(), kNoise);
  }
  EXPECT_EQ(cut, bose.cut);
}

/// For each stream beyond the cut: the way to it, and that with everything after it.
void checkThatNoSegmentPays(const VertexTree& tree, const QueryPlan& bose) {
  for (std::size_t last = 0; last < tree.needed; ++last) {
    if (bose.cut[last]) continue;
    Cut cut = bose.cut;
    for (std::size_t at = last; !cut[at]; at = tree.streams[at].input) cut[at] = true;
    EXPECT_GE(outcomeOf(tree, cut).joules(), bose.outcome.joules() - kNoise);
    for (std::size_t at = last; at < tree.streams[last].end; ++at) cut[at] = true;
    EXPECT_GE(outcomeOf(tree, cut).joules(), bose.outcome.joules() - kNoise);
  }
}

TEST_P(SmallNetworks, BoseTracesTrueFiguresAndStopsOnlyWhenNothingPays) {
  forEach([](const VertexTree& tree) {
    const QueryPlan bose = planOf(tree, Strategy::Bose);
    checkTrace(tree, bose);
    checkThatNoSegmentPays(tree, bose);
  });
}

INSTANTIATE_TEST_SUITE_P(SortedAndIndexed, SmallNetworks, testing::Values(0, 1));

TEST(Bose, MovesQueriesThatShareAStreamTogetherWhenNeitherPaysAlone) {
  const VertexTree tree(networkOf(R"(broadcast: {bytesPerSecond: 1000}
server: {cyclesPerSecond: 1}
sources: [{name: feed, tuplesPerSecond: 1, tupleBytes: 1000}]
operators:
  - {name: left, type: select, input: feed, cyclesPerTuple: 300, selectivity: 0.6}
  - {name: right, type: select, input: feed, cyclesPerTuple: 300, selectivity: 0.6}
clients: [{name: c, cyclesPerSecond: 1000, processWatts: 1, tuneWatts: 1, wakeJoules: 0, queries: [left, right]}])"));
  const QueryPlan bose = planOf(tree, Strategy::Bose);
  EXPECT_THAT(serverOperators(tree, bose.cut), testing::ElementsAre("left", "right"));
  EXPECT_NEAR(bose.trace.front().costJoules, 0.6, kNoise);
  EXPECT_NEAR(bose.trace.back().costJoules, 0.2, kNoise);
}

TEST(Bose, TakesManyMovesARoundOnALargeNetworkAndStillEndsWhereNothingPays) {
  for (const Organization organization : {Organization::Sorted, Organization::Indexed}) {
    const VertexTree tree(generateNetwork({.queries = 90, .clients = 30, .sources = 9, .organization = organization}));
    const QueryPlan bose = planOf(tree, Strategy::Bose);
    EXPECT_GT(std::ranges::count_if(bose.trace, &Step::moved), bose.trace.back().round);
    checkTrace(tree, bose);
    checkThatNoSegmentPays(tree, bose);
  }
}

TEST(Optimize, IsNoWorseThanTheOtherFourEvenWithoutAnyEffortAndRepeatsItself) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const VertexTree tree(oddNetwork(seed, 150));
    const QueryPlan hasty = planOf(tree, Strategy::Optimize, 0);
    EXPECT_EQ(hasty.proven, false);
    for (const Strategy other : {Strategy::ServerOps, Strategy::DataMinCut, Strategy::PowerMinCut, Strategy::Bose}) {
      EXPECT_LE(hasty.outcome.joules(), planOf(tree, other).outcome.joules() + kNoise) << seed;
    }
    const QueryPlan patient = planOf(tree, Strategy::Optimize, 3000);
    EXPECT_LE(patient.outcome.joules(), hasty.outcome.joules() + kNoise);
    EXPECT_EQ(patient.cut, planOf(tree, Strategy::Optimize, 3000).cut);
  }
}

}  // namespace
}  // namespace wattshed::broadcast
