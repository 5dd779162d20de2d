#include "placement/optimize/improve.h"

#include <future>
#include <numeric>

namespace wattshed::optimize {
namespace {

/// From here on, threads share one round.
constexpr std::size_t kLargeFleetTasks = 1000;
/// Under a work limit, whatever the number of threads.
constexpr std::size_t kRepeatableLanes = 2;

/// What one thread works with. Aligned so that two never share a cache line.
struct alignas(128) Lane {
  State state;
  Random random;
  Candidate best{};
  std::uint64_t work = 0;
};

class Improver {
 public:
  Improver(State& state, Candidate start, const Improvement& improvement, Effort& effort, Random& random)
      : instance_(state.instance()),
        state_(state),
        improvement_(improvement),
        goal_(improvement.goal),
        effort_(effort),
        random_(random),
        best_(std::move(start)) {
    const std::size_t lanes = effort.timed() ? improvement.threads : kRepeatableLanes;
    for (std::size_t i = 0; i < lanes; ++i) lanes_.push_back({state, Random(random.next())});
  }

  Candidate run() {
    if (instance_.tasks.size() < kLargeFleetTasks) {
      runSeparateRounds();
    } else {
      runSharedRounds();
    }
    return std::move(best_);
  }

 private:
  bool goodEnough(const Score& score) const { return score.cost <= improvement_.goodEnough + score.tolerance(); }
  bool finished() const { return goodEnough(best_.score) || effort_.exhausted(); }
  bool movesAreScarce() const { return static_cast<std::size_t>(goal_.maxMoves) < instance_.tasks.size() / 2; }

  /// Calls `work(index, effort)` for every lane, with a share of the effort that is left.
  template <typename Work>
  void inEveryLane(double share, Work work) {
    const Effort each = effort_.lane(share, lanes_.size());
    const auto runLane = [&](std::size_t index) {
      Effort effort = each;
      work(index, effort);
      lanes_[index].work = effort.work();
    };
    std::vector<std::future<void>> others;
    const auto policy = improvement_.threads > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
    for (std::size_t index = 1; index < lanes_.size(); ++index) others.push_back(std::async(policy, runLane, index));
    runLane(0);
    for (std::future<void>& other : others) other.get();
    for (const Lane& lane : lanes_) effort_.charge(lane.work);
  }

  /// Hot or cool, with hard limits or soft, and on an envelope that is tilted to favour other nodes each time.
  Schedule drawSchedule(std::uint64_t work, const Seating& start, Random& random) const {
    const double unit = instance_.taskWatts;
    const double heat = random.magnitude(0.03, 1);
    const double overload = random.magnitude(0.7, 5);
    const double strain = random.magnitude(0.02, 3);
    Schedule schedule{.work = work,
                      .temperature = {unit * heat, unit * 0.003},
                      .overloadPrice = {unit * overload, unit * 20},
                      .strainPrice = {unit * strain, unit * 10},
                      .movePrice = {goal_.moveCostWatts + unit * 1e-4, goal_.moveCostWatts + unit * 1e-4}};
    schedule.insistFrom = 0.1 + 0.5 * random.unit();
    if (movesAreScarce()) schedule.movePrice.first += unit * heat * random.magnitude(0.1, 5);
    if (random.unit() > 0.6) return schedule;
    schedule.smoothUntil = random.unit() * 0.3;
    schedule.trueFrom = schedule.smoothUntil + 0.3;
    const double spread = random.magnitude(0.05, 1) * unit / instance_.meanTask.cpu;
    for (std::size_t node = 0; node < instance_.hosts.size(); ++node)
      schedule.tilts.push_back(spread * (random.unit() - 0.5));
    if (random.unit() < 0.5) schedule.tilts[random.among(start)] += 3 * unit / instance_.meanTask.cpu;
    if (random.unit() < 0.5) schedule.tilts[random.below(schedule.tilts.size())] -= 2 * unit / instance_.meanTask.cpu;
    return schedule;
  }

  /// Never breaks a limit, and so always ends with a valid seating.
  Schedule safeSchedule(std::uint64_t work, bool thorough) const {
    const double unit = instance_.taskWatts;
    const double hard = prohibitive(instance_);
    const double move = goal_.moveCostWatts + unit * 1e-4;
    Schedule schedule{.work = work,
                      .temperature = {unit * (thorough ? 0.1 : 0.01), unit * 0.002},
                      .overloadPrice = {hard, hard},
                      .strainPrice = {hard, hard},
                      .movePrice = {move + (movesAreScarce() ? unit : 0), move}};
    if (thorough && !movesAreScarce()) {
      schedule.smoothUntil = 0.4;
      schedule.trueFrom = 0.7;
    }
    return schedule;
  }

  void runRound(Lane& lane, const Schedule& schedule, Effort& effort) const {
    lane.state.reset(lane.best.seating, goal_);
    lane.state.reset(anneal(lane.state, Scope(lane.state), schedule, effort, lane.random), goal_);
    lane.best.improveTo(lane.state.candidate());
    effort.charge(1 + 3 * instance_.tasks.size());
  }

  void runSeparateRounds() {
    const std::size_t tasks = instance_.tasks.size();
    const std::size_t nodes = std::min<std::size_t>(instance_.hosts.size(), 50);
    const auto work = static_cast<std::uint64_t>(100) * tasks * nodes;
    const int roundsPerBatch = static_cast<int>(4);
    const std::size_t patience = std::min<std::size_t>(2 + tasks, 24);
    for (std::size_t batch = 0, lastGain = 0; batch <= 2 * lastGain + patience && !finished(); ++batch) {
      inEveryLane(1, [&](std::size_t index, Effort& effort) {
        Lane& lane = lanes_[index];
        lane.best = best_;
        if (batch == 0) {
          Effort first = effort.part(0.3);
          runRound(lane, safeSchedule(work / 2, index > 0), first);
        }
        for (int round = 0; round < roundsPerBatch && !effort.exhausted() && !goodEnough(lane.best.score); ++round)
          runRound(lane, drawSchedule(work, lane.best.seating, lane.random), effort);
      });
      const Score before = best_.score;
      for (const Lane& lane : lanes_) best_.improveTo(lane.best);
      if (best_.score.cost < before.cost - before.tolerance()) lastGain = batch;
      if (effort_.lane(1, lanes_.size()).exhausted()) break;
    }
  }

  /// By node, its lane: equal numbers of tasks, in rings around a node drawn at random.
  std::vector<std::size_t> drawRegions(const Seating& seating) {
    const std::size_t count = instance_.hosts.size();
    const SiteId centre = instance_.siteOf(random_.among(seating));
    std::vector<std::size_t> weights(count, 1);
    for (const NodeId node : seating) ++weights[node];
    std::vector<std::tuple<double, std::uint64_t, NodeId>> rings;
    rings.reserve(count);
    for (NodeId node = 0; node < count; ++node)
      rings.emplace_back(instance_.problem.network.betweenSites(centre, instance_.siteOf(node)), random_.next(), node);
    std::ranges::sort(rings);
    std::vector<std::size_t> laneOf(count);
    std::size_t passed = 0;
    for (const auto& [distanceMs, lot, node] : rings) {
      laneOf[node] = passed * lanes_.size() / (count + seating.size());
      passed += weights[node];
    }
    return laneOf;
  }

  /// A lane moves tasks only between its own nodes, and only those of its own jobs, or of jobs that no latency limit
  /// binds. So nothing that one lane does can break a limit in another.
  Scope regionScope(const State& state, std::size_t lane, const std::vector<std::size_t>& laneOfNode,
                    const std::vector<std::size_t>& laneOfJob) const {
    Scope scope(state);
    for (NodeId node = 0; node < laneOfNode.size(); ++node) scope.nodeIsOpen[node] = laneOfNode[node] == lane ? 1 : 0;
    std::erase_if(scope.tasks, [&](TaskId task) {
      const JobId job = instance_.tasks[task].job;
      const bool own =
          laneOfNode[state.seating()[task]] == lane && (laneOfJob[job] == lane || state.timing().isFree(job));
      if (!own) scope.taskIsOpen[task] = 0;
      return !own;
    });
    return scope;
  }

  /// Runs one stretch of a round in all regions at once.
  Seating annealRegions(const Seating& seating, const Schedule& schedule, double share) {
    const std::vector<std::size_t> laneOfNode = drawRegions(seating);
    std::vector<std::size_t> laneOfJob;
    laneOfJob.reserve(instance_.jobs.size());
    for (const Instance::Job& job : instance_.jobs)
      laneOfJob.push_back(laneOfNode[seating[job.first + random_.below(job.size())]]);
    inEveryLane(share, [&](std::size_t index, Effort& effort) {
      Lane& lane = lanes_[index];
      lane.state.reset(seating, goal_);
      const int moves = lane.state.score().moves;
      const int lanes = static_cast<int>(lanes_.size());
      const int spare = goal_.maxMoves - moves;
      lane.state.limitMoves(moves + spare / lanes + (static_cast<int>(index) < spare % lanes ? 1 : 0));
      const Seating best =
          anneal(lane.state, regionScope(lane.state, index, laneOfNode, laneOfJob), schedule, effort, lane.random);
      lane.best.seating = schedule.to == 1 ? best : lane.state.seating();
      effort.charge(seating.size());
    });
    Seating merged(seating.size());
    for (TaskId task = 0; task < seating.size(); ++task)
      merged[task] = lanes_[laneOfNode[seating[task]]].best.seating[task];
    return merged;
  }

  void runSharedRounds() {
    const int kStretches = static_cast<int>(24);
    const std::size_t tasks = instance_.tasks.size();
    for (std::uint64_t work = 20'000 * tasks; !finished(); work *= 2) {
      Schedule schedule = safeSchedule(work / kStretches / lanes_.size(), true);
      Seating seating = best_.seating;
      for (int stretch = 0; stretch < kStretches && !effort_.exhausted(); ++stretch) {
        schedule.from = static_cast<double>(stretch) / kStretches;
        schedule.to = static_cast<double>(stretch + 1) / kStretches;
        seating = annealRegions(seating, schedule, 1.0 / (kStretches - stretch));
      }
      state_.reset(seating, goal_);
      const double before = best_.score.cost;
      best_.improveTo(state_.candidate());
      if (before - best_.score.cost < 1e-4 * instance_.taskWatts * static_cast<double>(tasks)) break;
    }
  }

  const Instance& instance_;
  State& state_;
  const Improvement& improvement_;
  const Goal& goal_;
  Effort& effort_;
  Random& random_;
  Candidate best_;
  std::vector<Lane> lanes_;
};

}  // namespace

Candidate improve(State& state, Candidate start, const Improvement& improvement, Effort& effort, Random& random) {
  return Improver(state, std::move(start), improvement, effort, random).run();
}

Candidate breakTies(State& state, Candidate start, const Goal& goal, Effort& effort, Random& random) {
  const Instance& instance = state.instance();
  const double hard = prohibitive(instance);
  // Far below any saving of watts worth having, and far above rounding errors.
  const double faint = 1e-8 * instance.taskWatts;
  const double move = goal.moveCostWatts + 1000 * faint;
  const Schedule schedule{.work = 2000 + 1000 * instance.tasks.size(),
                          .temperature = {faint / 2, faint / 200},
                          .overloadPrice = {hard, hard},
                          .strainPrice = {hard, hard},
                          .movePrice = {move, move},
                          .latencyPrice = faint / instance.typicalHopMs};
  state.reset(start.seating, goal);
  state.reset(anneal(state, Scope(state), schedule, effort, random), goal);
  start.improveTo(state.candidate());
  return start;
}

}  // namespace wattshed::optimize
