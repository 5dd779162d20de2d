// Continuous queries whose results a server broadcasts to mobile clients, as the manifest declares them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/metadata.h"

namespace wattshed::broadcast {

enum class Organization : std::uint8_t { Sorted, Indexed };
constexpr std::array<std::string_view, 2> kOrganizationNames{"sorted", "indexed"};
constexpr std::string_view nameOf(Organization organization) {
  return kOrganizationNames.at(static_cast<std::size_t>(organization));
}

enum class OperatorType : std::uint8_t { Select, Project, Join, Aggregate };
constexpr std::array<std::string_view, 4> kOperatorTypeNames{"select", "project", "join", "aggregate"};

/// Of sources, of operators and of clients.
constexpr std::size_t kMostOfEach = 20'000;
constexpr std::size_t kLongestQuery = 100;

struct Channel {
  Organization organization = Organization::Sorted;
  double bytesPerSecond = 0;
  double cycleSeconds = 1;
  double indexEntryBytes = 16;
};

struct Source {
  std::string name{};
  double tuplesPerSecond = 0;
  double tupleBytes = 0;
};

struct Operator {
  std::string name{};
  OperatorType type = OperatorType::Select;
  std::string input{};
  double cyclesPerTuple = 0;
  /// Tuples out for each tuple in.
  double selectivity = 1;
  /// The size of a tuple out, as a multiple of that of a tuple in.
  double projectivity = 1;
};

struct Client {
  std::string name{};
  double cyclesPerSecond = 0;
  double processWatts = 0;
  double tuneWatts = 0;
  double wakeJoules = 0;
  /// Each is named by its last operator, or by a source if it has none.
  std::vector<std::string> queries{};
};

struct QueryNetwork {
  Metadata metadata{};
  Channel channel{};
  double serverCyclesPerSecond = 0;
  std::vector<Source> sources{};
  std::vector<Operator> operators{};
  std::vector<Client> clients{};
};

}  // namespace wattshed::broadcast
