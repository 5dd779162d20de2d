#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/placement.h"

namespace wattshed {

enum class Mode : std::uint8_t { Energy, Performance };
inline std::string_view nameOf(Mode mode) { return mode == Mode::Energy ? "energy" : "performance"; }

/// Where a job is to run, and with how much room.
struct Arrangement {
  Assignments assignments{};
  Mode mode = Mode::Energy;
  /// In performance mode, its tasks count as this many times their size.
  double boost = 1;

  bool operator==(const Arrangement&) const = default;
};

/// A move that was undone because it made throughput worse. Times are Unix seconds.
struct Setback {
  /// The nodes that it gave more tasks to, and how many they then had.
  std::map<std::string, std::size_t> tasksPerNode{};
  std::optional<double> load{};
  double at = 0;
};

/// What damping must still know after a restart. Times are Unix seconds.
struct MoveHistory {
  /// Of the last day, evacuations not counted.
  std::vector<double> movedAt{};
  /// What the latest move left, if it was made by choice and so may be undone; and the load then.
  std::optional<Arrangement> wayBack{};
  std::optional<double> loadBefore{};
  std::vector<Setback> setbacks{};
  /// When performance mode last ended, and how often it has had to start again soon after.
  std::optional<double> recoveredAt{};
  int relapses = 0;
  /// What the job managed when it was last given more room.
  std::optional<double> starvedThroughput{};
};

struct Placement {
  std::int64_t revision = 0;
  /// The job as it was when this was decided. It may have changed since, and not fit.
  JobSpec spec{};
  Arrangement arrangement{};
  std::string reason{};
  double latencyMs = 0;
  /// Infinite if the job has none. Absent until `optimize` has placed the job.
  std::optional<double> latencyBoundMs{};
  /// Unix seconds.
  double decidedAt = 0;
  /// The proposal that was approved to make it, if any.
  std::string proposal{};
  MoveHistory history{};

  const Assignments& assignments() const { return arrangement.assignments; }
};

/// One stored object, so that a job and its placement change together.
struct JobRecord {
  StreamJob job{};
  /// Rises when the spec changes.
  std::int64_t generation = 1;
  std::optional<Placement> placement{};
  std::int64_t storeVersion = 0;

  /// Whether there is a placement, made for a job with the same tasks, streams and limits.
  bool placedAsSpecified() const;
};

Value writeRecord(const JobRecord& record);
JobRecord readRecord(const Field& stored);

}  // namespace wattshed
