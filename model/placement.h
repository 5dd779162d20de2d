#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/stream_job.h"

namespace wattshed {

/// By operator name, the node of each task.
using Assignments = std::map<std::string, std::vector<std::string>>;

Assignments readAssignments(const Field& field);
/// Operators in the job's declared order.
Value writeAssignments(const JobSpec& job, const Assignments& assignments);

/// Tasks that exist in both, on different nodes.
std::size_t countMoves(const Assignments& before, const Assignments& after);
/// The tasks of `before`, counted by operator and node, that `after` does not have. Task numbers play no part.
Assignments tasksLeftBehind(const Assignments& before, const Assignments& after);
std::map<std::string, std::size_t> tasksPerNode(const Assignments& assignments);

}  // namespace wattshed
