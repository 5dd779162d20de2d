#include "model/placement.h"

#include <algorithm>

namespace wattshed {

Assignments readAssignments(const Field& field) {
  Assignments assignments;
  for (const Field& entry : field.entries()) assignments[entry.key()] = entry.names();
  return assignments;
}

Value writeAssignments(const JobSpec& job, const Assignments& assignments) {
  Value out = Value::map();
  for (const Operator& op : job.operators) {
    if (const auto nodes = assignments.find(op.name); nodes != assignments.end()) out.set(op.name, nodes->second);
  }
  return out;
}

std::size_t countMoves(const Assignments& before, const Assignments& after) {
  std::size_t moves = 0;
  for (const auto& [op, nodes] : after) {
    const auto earlier = before.find(op);
    if (earlier == before.end()) continue;
    for (std::size_t task = 0; task < std::min(nodes.size(), earlier->second.size()); ++task) {
      if (nodes[task] != earlier->second[task]) ++moves;
    }
  }
  return moves;
}

Assignments tasksLeftBehind(const Assignments& before, const Assignments& after) {
  Assignments left;
  for (const auto& [op, nodes] : before) {
    std::map<std::string, int> kept;
    if (const auto later = after.find(op); later != after.end()) {
      for (const std::string& node : later->second) ++kept[node];
    }
    for (const std::string& node : nodes) {
      if (--kept[node] < 0) left[op].push_back(node);
    }
  }
  return left;
}

std::map<std::string, std::size_t> tasksPerNode(const Assignments& assignments) {
  std::map<std::string, std::size_t> tasks;
  for (const auto& entry : assignments) {
    for (const std::string& node : entry.second) ++tasks[node];
  }
  return tasks;
}

}  // namespace wattshed
