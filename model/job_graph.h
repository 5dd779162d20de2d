#pragma once

#include <cstddef>
#include <vector>

#include "model/stream_job.h"

namespace wattshed {

/// A job's streams as an acyclic graph. Streams of system operators are left out, and so are the back edges that a
/// depth-first walk in declared order finds.
struct JobGraph {
  explicit JobGraph(const JobSpec& job);

  /// Operators, each after its parents; of those that could come next, the first declared.
  std::vector<std::size_t> order;
  /// By operator, the streams into it.
  std::vector<std::vector<Stream>> inputs;
  /// Indices of the streams that close a cycle.
  std::vector<std::size_t> backEdges;
  /// Streams that are on no path. They still may not cross an unreachable link.
  std::vector<Stream> offPath;
};

}  // namespace wattshed
