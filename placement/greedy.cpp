#include "placement/greedy.h"

#include <algorithm>
#include <map>

#include "placement/obstacle.h"

namespace wattshed {
namespace {

/// Places one job, booking as it goes.
class JobPlacer {
 public:
  JobPlacer(const Problem& problem, const Problem::Job& job, Ledger& ledger, Layout& layout)
      : problem_(problem), job_(job), ledger_(ledger), layout_(layout), arrivals_(layout.size()) {}

  std::optional<Obstacle> run(const Picker& pick, NodeId& latest) {
    for (const std::size_t op : job_.graph.order) {
      startOperator(op);
      for (std::size_t task = 0; task < layout_[op].size(); ++task) {
        const std::vector<double>& arrivalMs = arrivalsFor(op, task);
        NodeId& node = layout_[op][task];
        if (node == kNoNode) {
          node = choose(pick, op, task, arrivalMs, latest);
          if (node == kNoNode) return diagnose(problem_, ledger_, job_, op, task, layout_[op]);
          ledger_.book(job_, job_.spec().operators[op], node);
          --quota_[node];
          if (first_ == kNoNode) first_ = node;
          latest = node;
        } else if (arrivalMs[node] == kUnreachable || isCutOff(op, task, node)) {
          return Obstacle{job_.spec().operators[op].name, task, "unreachable",
                          "it is pinned behind an unreachable link"};
        }
        arrivals_[op].push_back(arrivalMs[node]);
      }
    }
    return std::nullopt;
  }

 private:
  /// Works out what is the same for all tasks of the operator.
  void startOperator(std::size_t op) {
    quota_ = taskQuotas(problem_, job_, op, layout_[op]);
    sharedArrivalMs_.assign(problem_.fleet.nodes.size(), 0);
    if (const auto origin = job_.origins[op]) {
      for (const NodeId node : *job_.eligible[op]) sharedArrivalMs_[node] = problem_.network.latencyMs(*origin, node);
    }
    for (const Stream& stream : job_.graph.inputs[op]) {
      if (stream.grouping != Grouping::Forward && stream.grouping != Grouping::Global) {
        hearAll(stream, sharedArrivalMs_);
      }
    }
  }

  void hear(std::size_t op, NodeId sender, double sentMs, std::vector<double>& arrivalMs) const {
    for (const NodeId node : *job_.eligible[op]) {
      arrivalMs[node] = std::max(arrivalMs[node], sentMs + problem_.network.latencyMs(sender, node));
    }
  }

  void hearAll(const Stream& stream, std::vector<double>& arrivalMs) const {
    std::map<NodeId, double> leaving;
    for (std::size_t task = 0; task < layout_[stream.from].size(); ++task) {
      double& latest = leaving[layout_[stream.from][task]];
      latest = std::max(latest, arrivals_[stream.from][task]);
    }
    for (const auto& [sender, sentMs] : leaving) hear(stream.to, sender, sentMs, arrivalMs);
  }

  const std::vector<double>& arrivalsFor(std::size_t op, std::size_t task) {
    bool copied = false;
    for (const Stream& stream : job_.graph.inputs[op]) {
      const bool forward = stream.grouping == Grouping::Forward;
      if (!forward && (stream.grouping != Grouping::Global || task != 0)) continue;
      if (!std::exchange(copied, true)) ownArrivalMs_ = sharedArrivalMs_;
      if (forward) {
        hear(op, layout_[stream.from][task], arrivals_[stream.from][task], ownArrivalMs_);
      } else {
        hearAll(stream, ownArrivalMs_);
      }
    }
    return copied ? ownArrivalMs_ : sharedArrivalMs_;
  }

  NodeId choose(const Picker& pick, std::size_t op, std::size_t task, const std::vector<double>& arrivalMs,
                NodeId latest) {
    const Operator& spec = job_.spec().operators[op];
    candidates_.clear();
    for (const NodeId node : *job_.eligible[op]) {
      if (quota_[node] > 0 && ledger_.fits(job_, spec, node) && arrivalMs[node] != kUnreachable) {
        candidates_.push_back(node);
      }
    }
    while (!candidates_.empty()) {
      const NodeId node = pick({job_, spec, candidates_, arrivalMs, ledger_, first_, latest});
      if (!isCutOff(op, task, node)) return node;
      std::erase(candidates_, node);
    }
    return kNoNode;
  }

  /// Arrival times see only the paths into a task. This looks at every stream whose other end already has a node.
  bool isCutOff(std::size_t op, std::size_t task, NodeId node) const {
    if (!problem_.network.hasUnreachableLinks()) return false;
    const auto cut = [&](NodeId peer) {
      return peer != kNoNode && problem_.network.latencyMs(node, peer) == kUnreachable;
    };
    return std::ranges::any_of(job_.spec().streams, [&](const Stream& stream) {
      const std::vector<NodeId>& senders = layout_[stream.from];
      const std::vector<NodeId>& receivers = layout_[stream.to];
      const bool sends = stream.from == op;
      const bool receives = stream.to == op;
      if (stream.grouping == Grouping::Forward) {
        return (sends && cut(receivers[task])) || (receives && cut(senders[task]));
      }
      const bool global = stream.grouping == Grouping::Global;
      if (receives && (!global || task == 0) && std::ranges::any_of(senders, cut)) return true;
      return sends && (global ? cut(receivers.front()) : std::ranges::any_of(receivers, cut));
    });
  }

  const Problem& problem_;
  const Problem::Job& job_;
  Ledger& ledger_;
  Layout& layout_;
  /// By operator and task.
  std::vector<std::vector<double>> arrivals_;
  NodeId first_ = kNoNode;

  // By node, for the operator in hand.
  std::vector<int> quota_;
  std::vector<double> sharedArrivalMs_;
  std::vector<double> ownArrivalMs_;
  std::vector<NodeId> candidates_;
};

}  // namespace

Solution placeGreedily(const Problem& problem, const Picker& pick) {
  Ledger ledger(problem);
  Solution solution;
  for (const Problem::Job& job : problem.jobs) {
    solution.push_back({job.request->fixed ? Layout{} : bookPinnedTasks(job, ledger)});
  }

  NodeId latest = kNoNode;
  for (std::size_t i = 0; i < problem.jobs.size(); ++i) {
    const Problem::Job& job = problem.jobs[i];
    if (job.request->fixed) continue;
    const NodeId latestBefore = latest;
    solution[i].obstacle = JobPlacer(problem, job, ledger, solution[i].layout).run(pick, latest);
    if (solution[i].obstacle) {
      ledger.release(job, std::exchange(solution[i].layout, {}));
      latest = latestBefore;
    }
  }
  return solution;
}

}  // namespace wattshed
