#include "placement/plan_settings.h"

#include <algorithm>
#include <sstream>

#include "model/text.h"

namespace wattshed {

Strategy readStrategy(const Field& name) { return static_cast<Strategy>(name.oneOf(kStrategyNames)); }

void applyThroughput(const Field& setting, std::span<JobRequest> requests) {
  const std::string text = setting.text();
  const std::size_t equals = text.find('=');
  const bool forAll = equals == std::string::npos;
  const std::string wanted = forAll ? "" : text.substr(0, equals);
  const auto throughput = parseNumber(forAll ? text : text.substr(equals + 1));
  if (!throughput || *throughput < 0) {
    setting.fail("expected tuples per second, as 250 or JOB=250, found " + inQuotes(text));
  }

  std::vector<std::string> ids;
  bool applied = false;
  for (JobRequest& request : requests) {
    ids.push_back(request.job.id());
    const auto least = request.job.spec.minThroughput;
    if (!least || (!forAll && ids.back() != wanted)) continue;
    request.starved = *throughput < *least;
    applied = true;
  }
  if (applied || forAll) return;
  if (std::ranges::find(ids, wanted) != ids.end()) {
    setting.fail("the job " + inQuotes(wanted) + " has no minThroughput");
  }
  setting.fail("there is no job " + inQuotes(wanted) + suggestion(wanted, ids));
}

void applyWeights(const Field& setting, std::span<JobRequest> requests) {
  std::istringstream parts(setting.text());
  std::vector<double> weights;
  for (std::string part; std::getline(parts, part, ',');) weights.push_back(parseNumber(trimmed(part)).value_or(-1));
  if (weights.size() != 3 || std::ranges::min(weights) < 0 || std::ranges::max(weights) > 1e6) {
    setting.fail("expected three weights as RESOURCE,NETWORK,POWER, such as 0,0,1, found " + inQuotes(setting.text()));
  }
  for (JobRequest& request : requests) request.job.spec.weights = {weights[0], weights[1], weights[2]};
}

}  // namespace wattshed
