#include "placement/optimize/lower_bound.h"

#include "placement/optimize/curve.h"

namespace wattshed::optimize {

double lowerBound(const Instance& instance, std::span<const double>, double, Effort&) {
  double watts = 0;
  std::vector<std::pair<double, double>> segments;
  for (NodeId id = 0; id < instance.hosts.size(); ++id) {
    const Instance::Host& host = instance.hosts[id];
    std::vector<CurvePoint> corners =
        curveCorners(instance.problem.fleet.nodes[id], host.fixedCpu, 0, std::max(host.room.cpu, 0.0));
    corners.front().watts = std::min(corners.front().watts, host.emptyWatts);
    const std::vector<CurvePoint> hull = convexEnvelope(corners);
    watts += hull.front().watts;
    for (std::size_t i = 1; i < hull.size(); ++i) {
      const double cpu = hull[i].cpu - hull[i - 1].cpu;
      segments.emplace_back((hull[i].watts - hull[i - 1].watts) / cpu, cpu);
    }
  }
  std::ranges::sort(segments);
  double left = instance.demand.cpu;
  for (const auto& [wattsPerCore, cpu] : segments) {
    watts += wattsPerCore * std::min(cpu, left);
    left -= std::min(cpu, left);
  }
  return watts;
}

}  // namespace wattshed::optimize
