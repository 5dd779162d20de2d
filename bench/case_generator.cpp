#include "bench/case_generator.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <random>

namespace wattshed {
namespace {

struct Machine {
  double cpu;
  double gibibytes;
  double speed;
  double idleWatts;
  double peakWatts;
};

// Cores, memory and watts are those of the PowerStorm paper's machines; speeds are assumed.
constexpr std::array kMachines{Machine{4, 4, 0.35, 4, 8}, Machine{4, 4, 0.35, 4, 8}, Machine{6, 8, 0.5, 7, 14},
                               Machine{8, 32, 0.75, 18, 40}, Machine{12, 12, 1, 175, 330}};
constexpr int kOperatorsPerJob = 5;

/// Not std::uniform_real_distribution, whose values differ between standard libraries.
double uniform(std::mt19937_64& random, double least, double most) {
  return least + (most - least) * static_cast<double>(random() >> 11U) * 0x1p-53;
}

std::string zoneName(int zone) { return fmt::format("zone{}", zone); }

Fleet generateFleet(const CaseSize& size, std::mt19937_64& random) {
  Fleet fleet{.metadata = {.name = "generated"}};
  for (int i = 0; i < size.nodes; ++i) {
    const Machine& machine = kMachines.at(random() % kMachines.size());
    const double wear = uniform(random, 0.9, 1.1);
    fleet.nodes.push_back({.name = fmt::format("node{:05}", i),
                           .zone = zoneName(i % size.zones),
                           .cpu = machine.cpu,
                           .memory = machine.gibibytes * kGibibyte,
                           .speed = machine.speed,
                           .power = {{machine.idleWatts * wear, machine.peakWatts * wear}}});
  }
  for (int a = 0; a < size.zones; ++a) {
    for (int b = a; b < size.zones; ++b) {
      fleet.links.push_back({zoneName(a), zoneName(b), a == b ? 0.5 : uniform(random, 5, 60)});
    }
  }
  return fleet;
}

}  // namespace

GeneratedCase generateCase(const CaseSize& size, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  GeneratedCase result{generateFleet(size, random), {}};
  double offered = 0;
  for (const Node& node : result.fleet.nodes) offered += node.offer(result.fleet.maxUtilization).cpu;
  const double meanTaskCpu = offered / 2 / size.jobs / size.tasksPerJob;

  for (int i = 0; i < size.jobs; ++i) {
    StreamJob& job = result.jobs.emplace_back(StreamJob{.metadata = {.name = fmt::format("job{}", i)}});
    for (std::size_t op = 0; op < kOperatorsPerJob; ++op) {
      job.spec.operators.push_back({.name = fmt::format("op{}", op),
                                    .parallelism = size.tasksPerJob / kOperatorsPerJob,
                                    .cpu = meanTaskCpu * uniform(random, 0.4, 1.6),
                                    .memory = 128 * kMebibyte});
      if (op > 0) job.spec.streams.push_back({op - 1, op});
    }
    job.spec.operators.front().origin = zoneName(i % size.zones);
  }
  return result;
}

}  // namespace wattshed
