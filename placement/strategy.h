// The way into the strategies. Nothing here does I/O or keeps state between calls.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/fleet.h"
#include "model/placement.h"

namespace wattshed {

enum class Strategy : std::uint8_t { RoundRobin, RStorm, PowerStorm };

/// In the order of Strategy.
constexpr std::array<std::string_view, 3> kStrategyNames{"round-robin", "r-storm", "powerstorm"};
constexpr Strategy kDefaultStrategy = Strategy::PowerStorm;

inline std::string_view nameOf(Strategy strategy) { return kStrategyNames.at(static_cast<std::size_t>(strategy)); }

struct JobRequest {
  StreamJob job{};
  /// Where it runs now. May be empty or partial, and may name nodes that are gone.
  Assignments current{};
  /// Not to be placed: it only takes up room, at `current`.
  bool fixed = false;
  /// Its throughput is under minThroughput, so power does not count in placing it.
  bool starved = false;
};

struct SearchOptions {
  Strategy strategy = kDefaultStrategy;
  /// The greedy strategies neither search nor draw lots, and so need neither of these.
  Seconds budget{0.1};
  std::uint64_t seed = 0;
};

/// Why a job has no placement.
struct Obstacle {
  std::string operatorName{};
  std::size_t task = 0;
  /// cpu, memory, nodeSelector, maxPerNode, engine, cordoned, unreachable or nodes.
  std::string constraint{};
  /// In words, with how much is missing.
  std::string detail{};
  /// Whether no strategy could place all the jobs asked for.
  bool proven = false;

  std::string describe() const;
};

struct JobOutcome {
  /// Empty if there is an obstacle.
  Assignments assignments{};
  std::optional<Obstacle> obstacle{};
};

struct Outcome {
  /// One for each request. A job that does not fit takes no room from the others.
  std::vector<JobOutcome> jobs{};
};

/// The result is unchecked; see plan.h.
Outcome place(const Fleet& fleet, std::span<const JobRequest> requests, const SearchOptions& options);

}  // namespace wattshed
