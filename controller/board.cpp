#include "controller/board.h"

#include <algorithm>

namespace wattshed {

bool SearchResult::complete() const {
  return std::ranges::none_of(obstacles, [](const auto& obstacle) { return obstacle.has_value(); });
}

Board::Board(const Situation& situation) : situation_(&situation) {
  for (const JobView& view : situation.snapshot.jobs) {
    const Placement* placement = view.placement();
    const bool current = view.record->placedAsSpecified();
    seats_.push_back({std::make_shared<const JobSpec>(view.expectedSpec()),
                      placement != nullptr ? placement->arrangement : Arrangement{},
                      current ? placement->latencyBoundMs : std::nullopt, current});
  }
}

std::size_t Board::indexOf(const std::string& id) const {
  const std::vector<JobView>& jobs = situation_->snapshot.jobs;
  return static_cast<std::size_t>(std::ranges::find(jobs, id, &JobView::id) - jobs.begin());
}

void Board::apply(const Step& step) {
  const std::size_t index = indexOf(step.job);
  Seat& seat = seats_[index];
  if (!seat.current) seat.expected = std::make_shared<const JobSpec>(sized(index, 1, 0));
  seat = {seat.expected, step.arrangement, step.latencyBoundMs, true};
}

JobSpec Board::sized(std::size_t index, double boost, double room) const {
  const JobView& view = job(index);
  JobSpec spec = view.spec();
  for (std::size_t op = 0; op < spec.operators.size(); ++op) {
    const OperatorDemand& demand = view.demand.operators[op];
    const double full = demand.plannedCpu * boost * (demand.learned ? 1 + view.policy.headroom : 1);
    const double squeezed = demand.expectedCpu * (demand.learned ? 1 + room : 1);
    spec.operators[op].cpu = room < 0 ? squeezed : demand.expectedCpu + room * (full - demand.expectedCpu);
  }
  return spec;
}

JobRequest Board::fixedRequest(std::size_t index, Assignments at, double room) const {
  const Seat& seat = seats_[index];
  return {.job = {job(index).record->job.metadata,
                  seat.current ? sized(index, seat.arrangement.boost, room) : *seat.expected},
          .current = std::move(at),
          .fixed = true};
}

Assignments Board::holdovers(std::size_t index) const {
  const auto& running = job(index).running;
  const Assignments& placed = arrangement(index).assignments;
  if (!running || *running == placed) return {};
  if (job(index).spec().granularity == Granularity::Operator && hasTheSameNodeSets(*running, placed)) return {};
  return tasksLeftBehind(*running, placed);
}

SearchResult Board::search(const Search& wanted) const {
  std::vector<JobRequest> requests;
  std::vector<bool> moves(size());
  for (const Mover& mover : wanted.movers) {
    moves[mover.job] = true;
    const auto own = std::ranges::find(wanted.promised, job(mover.job).id, &Step::job);
    requests.push_back(
        {.job = {job(mover.job).record->job.metadata, sized(mover.job, mover.boost, wanted.room)},
         .current = (own != wanted.promised.end() ? own->arrangement : arrangement(mover.job)).assignments,
         .starved = mover.mode == Mode::Performance,
         .latencyBoundMs = seats_[mover.job].latencyBoundMs});
  }
  const auto keepRoom = [&](std::size_t index, Assignments at) {
    if (!moves[index] && !at.empty()) requests.push_back(fixedRequest(index, std::move(at), wanted.room));
  };
  for (std::size_t index = 0; index < size(); ++index) {
    keepRoom(index, arrangement(index).assignments);
    keepRoom(index, holdovers(index));
  }
  for (const Step& step : wanted.promised) {
    keepRoom(indexOf(step.job),
             tasksLeftBehind(step.arrangement.assignments, arrangement(indexOf(step.job)).assignments));
  }

  SearchOptions options = situation_->settings.search;
  options.repairOnly = wanted.repairOnly;
  options.moveCostWatts = wanted.moveCostWatts;
  ++situation_->searches;
  Outcome outcome = place(situation_->fleet, requests, options);

  SearchResult result;
  for (std::size_t i = 0; i < wanted.movers.size(); ++i) {
    const Mover& mover = wanted.movers[i];
    JobOutcome& found = outcome.jobs[i];
    result.obstacles.push_back(found.obstacle);
    if (found.obstacle) continue;
    const bool bounded = options.strategy == Strategy::Optimize;
    result.steps.push_back(
        {.job = job(mover.job).id,
         .arrangement = {std::move(found.assignments), mover.mode, 1 + std::max(wanted.room, 0.0) * (mover.boost - 1)},
         .latencyBoundMs = bounded ? std::optional(found.latencyBoundMs.value_or(kUnreachable)) : std::nullopt,
         .squeeze = 1 + std::min(wanted.room, 0.0),
         .generation = job(mover.job).record->generation});
  }
  return result;
}

std::vector<PlacedJob> Board::placed() const {
  std::vector<PlacedJob> jobs;
  jobs.reserve(size());
  for (const Seat& seat : seats_) jobs.push_back({seat.expected.get(), &seat.arrangement.assignments});
  return jobs;
}

Verdict Board::cost() const { return situation_->checker.cost(placed()); }

double Board::burden() const { return situation_->carbon.burden(cost().wattsByNode()); }

double Board::burdenAboveEmpty() const {
  return burden() - situation_->carbon.burden(situation_->checker.cost({}).wattsByNode());
}

double Board::burdenOf(std::size_t job) const {
  const Verdict all = cost();
  std::vector<double> without = all.wattsByNode();
  std::ranges::transform(without, situation_->checker.wattsAddedByNode(placed()[job], all), without.begin(),
                         std::minus());
  return situation_->carbon.burden(all.wattsByNode()) - situation_->carbon.burden(without);
}

double Board::pressureOn(std::size_t job) const {
  const Verdict all = cost();
  const Verdict own = situation_->checker.cost(std::vector{placed()[job]});
  double highest = 0;
  for (std::size_t node = 0; node < all.nodes.size(); ++node) {
    if (own.nodes[node].tasks > 0) highest = std::max(highest, all.nodes[node].utilization);
  }
  return highest;
}

std::vector<std::vector<std::string>> Board::pressingOverloads() const {
  auto found = overloads();
  const double most = situation_->fleet.maxUtilization;
  if (most == 1 || std::ranges::all_of(found, [](const auto& own) { return own.empty(); })) return found;
  const auto beyondMargin = overloads(most / ((1 + most) / 2));
  for (std::size_t index = 0; index < size(); ++index) {
    if (beyondMargin[index].empty()) found[index].clear();
  }
  return found;
}

bool Board::hasHeadroom(std::size_t job) const {
  std::vector<PlacedJob> jobs = placed();
  std::deque<JobSpec> full;
  for (std::size_t index = 0; index < size(); ++index) {
    if (seats_[index].current) jobs[index].spec = &full.emplace_back(sized(index, arrangement(index).boost, 1));
  }
  return situation_->checker.overloads(jobs)[job].empty();
}

JobVerdict Board::checkAlone(std::size_t job) const {
  return situation_->checker.checkAlone({seats_[job].expected.get(), &arrangement(job).assignments});
}

std::vector<std::vector<std::string>> Board::overloads(double squeeze,
                                                       const std::vector<std::size_t>& lingering) const {
  std::vector<PlacedJob> jobs = placed();
  std::deque<JobSpec> squeezed;
  std::deque<Assignments> leftBehind;
  for (std::size_t index = 0; index < size(); ++index) {
    if (squeeze < 1 && seats_[index].current) jobs[index].spec = &squeezed.emplace_back(sized(index, 1, squeeze - 1));
  }
  for (const std::size_t index : lingering) {
    jobs.push_back({jobs[index].spec, &leftBehind.emplace_back(holdovers(index))});
  }
  auto found = situation_->checker.overloads(jobs);
  found.resize(size());
  return found;
}

}  // namespace wattshed
