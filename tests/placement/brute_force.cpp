#include "tests/placement/brute_force.h"

#include <cmath>

#include "model/checker.h"
#include "placement/ledger.h"

namespace wattshed {
namespace {

/// One task, and the nodes to try for it.
struct Digit {
  std::string* node;
  std::vector<std::string> choices;
  std::size_t at = 0;
};

std::vector<Digit> listDigits(const RandomCase& drawn, std::vector<Assignments>& plan) {
  const Problem problem(drawn.fleet, drawn.requests);
  Ledger ledger(problem);
  std::vector<Digit> digits;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    const Problem::Job& job = problem.jobs[i];
    plan[i] = job.request->current;
    if (job.request->fixed) continue;
    const Layout pins = bookPinnedTasks(job, ledger);
    for (std::size_t op = 0; op < pins.size(); ++op) {
      std::vector<std::string>& names = plan[i][job.spec().operators[op].name];
      names.resize(pins[op].size());
      for (std::size_t task = 0; task < names.size(); ++task) {
        Digit& digit = digits.emplace_back(Digit{&names[task], {}});
        for (NodeId node = 0; node < drawn.fleet.nodes.size(); ++node) {
          if (pins[op][task] == kNoNode || pins[op][task] == node) {
            digit.choices.push_back(drawn.fleet.nodes[node].name);
          }
        }
      }
    }
  }
  return digits;
}

bool advance(std::vector<Digit>& digits) {
  for (Digit& digit : digits) {
    if (++digit.at < digit.choices.size()) return true;
    digit.at = 0;
  }
  return false;
}

}  // namespace

RandomCase tinyCase(std::uint64_t seed) {
  for (;; ++seed) {
    RandomCase drawn = randomCase(seed);
    double plans = 1;
    for (const JobRequest& request : drawn.requests) {
      if (!request.fixed) plans *= std::pow(drawn.fleet.nodes.size(), request.job.spec.taskCount());
    }
    if (plans >= 25 && plans <= 750) return drawn;
  }
}

std::vector<TriedPlan> everyValidPlan(const RandomCase& drawn) {
  std::vector<Assignments> plan(drawn.requests.size());
  std::vector<Digit> digits = listDigits(drawn, plan);
  std::vector<PlacedJob> placed;
  placed.reserve(plan.size());
  for (std::size_t i = 0; i < plan.size(); ++i) placed.push_back({&drawn.requests[i].job.spec, &plan[i]});

  const Checker checker(drawn.fleet);
  std::vector<TriedPlan> valid;
  do {
    for (const Digit& digit : digits) *digit.node = digit.choices[digit.at];
    const Verdict verdict = checker.check(placed);
    TriedPlan tried{verdict.watts};
    bool feasible = true;
    for (std::size_t i = 0; i < plan.size(); ++i) {
      feasible = feasible && (drawn.requests[i].fixed || verdict.jobs[i].feasible()) &&
                 respectsCordons(drawn.fleet, drawn.requests[i], plan[i]);
      tried.latenciesMs.push_back(drawn.requests[i].fixed ? 0 : verdict.jobs[i].latencyMs);
      tried.moves += countMoves(drawn.requests[i].current, plan[i]);
    }
    if (feasible) valid.push_back(std::move(tried));
  } while (advance(digits));
  return valid;
}

}  // namespace wattshed
