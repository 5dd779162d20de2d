#include "api/replies.h"
#include "api/route.h"
#include "model/manifests.h"
#include "model/text.h"
#include "placement/plan.h"
#include "placement/plan_settings.h"

namespace wattshed {
namespace {

// What-ifs must leave the control loop its share of the machine.
constexpr int kMaxPlansAtOnce = 2;
constexpr Seconds kMaxBudget{10};

class PlanSlot {
 public:
  explicit PlanSlot(std::atomic<int>& running) : running_(running) {
    if (++running_ <= kMaxPlansAtOnce) return;
    --running_;
    throw Refusal(429, "other plans are being made; try again");
  }
  ~PlanSlot() { --running_; }
  PlanSlot(const PlanSlot&) = delete;
  PlanSlot& operator=(const PlanSlot&) = delete;

 private:
  std::atomic<int>& running_;
};

SearchOptions optionsOf(const Call& call) {
  SearchOptions options{.threads = 1};
  Value holder;
  if (const auto strategy = call.parameter("strategy", holder)) options.strategy = readStrategy(*strategy);
  if (const auto seed = call.parameter("seed", holder)) options.seed = static_cast<std::uint64_t>(seed->integer());
  if (const auto budget = call.parameter("budget", holder)) {
    options.budget = budget->duration();
    if (options.budget > kMaxBudget) budget->fail("must be at most " + formatDuration(kMaxBudget));
  }
  return options;
}

Response postPlan(const Call& call) {
  const SearchOptions options = optionsOf(call);
  const PlanSlot slot(call.backend.plansRunning);
  Manifests manifests;
  manifests.read(call.request.body, kBodyName);
  manifests.requireComplete();
  std::vector<JobRequest> requests = freshRequests(manifests.jobs);
  Value holder;
  if (const auto throughput = call.parameter("throughput", holder)) applyThroughput(*throughput, requests);
  if (const auto weights = call.parameter("weights", holder)) applyWeights(*weights, requests);

  const Plan plan = makePlan(*manifests.fleet, requests, options);
  Value document = writePlan(plan, *manifests.fleet, requests);
  document.setIfAny("warnings", manifests.warnings);
  if (plan.complete() && plan.meetsLatencyBounds()) return jsonReply(document);
  const auto causes = plan.complete() ? describeMissedBounds(plan, requests) : describeObstacles(plan, requests);
  return problemReply(422, joined(causes, "; "), Value::map({{"plan", document}}));
}

}  // namespace

std::vector<Route> planRoutes() {
  return {{"POST", "/v1/plans", Permission::Read, postPlan, {"strategy", "budget", "seed", "throughput", "weights"}}};
}

}  // namespace wattshed
