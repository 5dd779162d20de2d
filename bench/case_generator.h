#pragma once

#include <cstdint>
#include <vector>

#include "model/fleet.h"
#include "model/stream_job.h"

namespace wattshed {

struct CaseSize {
  int nodes = 0;
  int zones = 0;
  int jobs = 0;
  int tasksPerJob = 0;
};

struct GeneratedCase {
  Fleet fleet;
  std::vector<StreamJob> jobs;
};

/// A synthetic fleet of mixed edge machines, and pipelines that fill about half of it. The same for the same seed.
GeneratedCase generateCase(const CaseSize& size, std::uint64_t seed);

}  // namespace wattshed
