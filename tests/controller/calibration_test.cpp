#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tests/controller/rig.h"

namespace wattshed {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

/// Both Pis are metered, and idle at 4 W. At full load they are declared to draw 8 and 12 W. The job fills one.
class MeteredPis : public testing::Test {
 protected:
  MeteredPis() {
    rig.beforeRound = [this] {
      const auto tasks = rig.controller->registry().catalog()->job("job") == nullptr
                             ? std::map<std::string, std::size_t>{}
                             : tasksPerNode(rig.placement().assignments());
      for (const auto& [node, peak] : truePeaks) {
        const double load = tasks.contains(node) ? static_cast<double>(tasks.at(node)) / parallelism : 0;
        rig.readings.nodes[node].cpu = Reading{load};
        rig.setWatts(node, std::lerp(4.0, peak, std::pow(load, bend)));
      }
    };
  }

  void runADay(const std::string& control = "{}") {
    rig.put(fmt::format("operators: [{{name: work, parallelism: {}, cpu: {}, memory: 64Mi}}]\ncontrol: {}", parallelism,
                        4 / parallelism, control));
    ASSERT_EQ(rig.where(), fmt::format("pi1:{}", parallelism));
    rig.run(minutes(24 * 60));
  }

  Rig rig;
  std::map<std::string, double> truePeaks{{"pi1", 11}, {"pi2", 6}};
  double bend = 1;
  int parallelism = 1;
};

TEST_F(MeteredPis, AFrugalNodeThatIsDeclaredHungryIsFoundOut) {
  runADay();
  EXPECT_EQ(rig.where(), "pi2:1");
  EXPECT_THAT(rig.reasons(Action::Moved),
              ElementsAre(HasSubstr("the declared curve of pi1 is off by a factor of 1.3")));
  EXPECT_THAT(rig.reasons(Action::Kept), Contains(HasSubstr("nothing more is worth trying")));
}

TEST_F(MeteredPis, AHopeThatFailsIsUndoneOnceEvenForLessThanMinGain) {
  truePeaks["pi2"] = 11.5;
  runADay();
  EXPECT_EQ(rig.where(), "pi1:1");
  EXPECT_EQ(rig.revision(), 3);
}

TEST_F(MeteredPis, ABendBetweenTheLoadsSeenIsFound) {
  parallelism = 4;
  truePeaks["pi2"] = 11.5;
  bend = 2;
  runADay();
  EXPECT_EQ(rig.where(), "pi1:2 pi2:2");
}

TEST_F(MeteredPis, WhereThereIsNoBendTheJobComesBackAndStays) {
  parallelism = 4;
  truePeaks["pi2"] = 11.5;
  runADay();
  EXPECT_EQ(rig.where(), "pi1:4");
  const auto moves = rig.revision() - 1;
  EXPECT_GT(moves, 0);
  EXPECT_LE(moves, rig.settings.calibrationMoves);
  rig.run(minutes(24 * 60));
  EXPECT_EQ(rig.revision() - 1, moves);
}

TEST_F(MeteredPis, NothingIsTriedWhileTheDeclarationsHold) {
  truePeaks["pi1"] = 8.8;
  runADay();
  EXPECT_EQ(rig.revision(), 1);
}

TEST_F(MeteredPis, CalibrationCanBeSwitchedOff) {
  rig.settings.calibrationMoves = 0;
  rig.restart();
  runADay();
  EXPECT_EQ(rig.revision(), 1);
}

TEST_F(MeteredPis, TheLastMoveOfACalibrationIsNoTrial) {
  rig.settings.calibrationMoves = 1;
  rig.restart();
  runADay();
  EXPECT_EQ(rig.revision(), 1);
}

TEST_F(MeteredPis, APausedJobIsNotTried) {
  runADay("{paused: true}");
  EXPECT_EQ(rig.revision(), 1);
}

TEST_F(MeteredPis, AnAdvisedJobIsNotTried) {
  runADay("{advisory: true}");
  EXPECT_EQ(rig.revision(), 1);
  EXPECT_THAT(rig.reasons(Action::Proposed), ElementsAre());
}

TEST_F(MeteredPis, ARestartBeginsNoCalibration) {
  runADay("{paused: true}");
  rig.restart();
  runADay();
  EXPECT_EQ(rig.where(), "pi1:1");
}

}  // namespace
}  // namespace wattshed
