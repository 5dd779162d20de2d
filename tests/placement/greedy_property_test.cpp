#include <gtest/gtest.h>
#include <rapidcheck/Assertions.h>

#include "placement/network.h"
#include "placement/plan.h"
#include "tests/placement/random_case.h"

namespace wattshed {
namespace {

TEST(Network, AgreesWithTheCheckersTable) {
  EXPECT_TRUE(holdsForSeeds(500, [](std::uint64_t seed) {
    const Fleet fleet = randomCase(seed).fleet;
    const Network network(fleet);
    const LinkTable table(fleet);
    std::vector<std::string> places = fleet.places();
    places.emplace_back("nowhere");
    for (const std::string& from : places) {
      for (NodeId to = 0; to < fleet.nodes.size(); ++to) {
        RC_ASSERT(network.latencyMs(network.place(from), to) == table.latencyMs(from, fleet.nodes[to].name));
      }
    }
  }));
}

TEST(Greedy, EveryPlacementPassesTheCheckerAndRespectsCordons) {
  int placed = 0;
  int refused = 0;
  EXPECT_TRUE(holdsForSeeds(1500, [&](std::uint64_t seed) {
    const RandomCase drawn = randomCase(seed);
    for (const Strategy strategy : {Strategy::RoundRobin, Strategy::RStorm, Strategy::PowerStorm}) {
      const Plan plan = makePlan(drawn.fleet, drawn.requests, {strategy});  // Throws if the checker objects.
      for (std::size_t i = 0; i < plan.jobs.size(); ++i) {
        RC_ASSERT(respectsCordons(drawn.fleet, drawn.requests[i], plan.jobs[i].assignments));
        ++(plan.jobs[i].obstacle ? refused : placed);
      }
    }
  }));
  EXPECT_GT(placed, 1000);
  EXPECT_GT(refused, 1000);
}

TEST(Greedy, NoStrategyPlacesWhatAnotherProvedImpossible) {
  EXPECT_TRUE(holdsForSeeds(1500, [](std::uint64_t seed) {
    const RandomCase drawn = randomCase(seed);
    bool proven = false;
    bool complete = false;
    for (const Strategy strategy : {Strategy::RoundRobin, Strategy::RStorm, Strategy::PowerStorm}) {
      const Plan plan = makePlan(drawn.fleet, drawn.requests, {strategy});
      complete = complete || plan.complete();
      for (const PlannedJob& job : plan.jobs) proven = proven || (job.obstacle && job.obstacle->proven);
    }
    RC_ASSERT_FALSE(proven && complete);
  }));
}

}  // namespace
}  // namespace wattshed
