// Made-up workloads. The paper gives no parameter values, so all of these are ours; docs/broadcast.md lists them.
#pragma once

#include <cstdint>

#include "broadcast/query_network.h"

namespace wattshed::broadcast {

constexpr std::size_t kLongestGeneratedQuery = 5;

struct Workload {
  std::size_t queries = 10;
  std::size_t clients = 10;
  std::size_t sources = 2;
  /// The chance that a query branches off an earlier one, and so shares its first operators.
  double sharing = 0.5;
  /// The Zipf exponent of the queries' popularity.
  double skew = 0.8;
  Organization organization = Organization::Sorted;
  std::uint64_t seed = 0;
};

/// The same for the same workload. Every query has a client. Precondition: no count is 0.
QueryNetwork generateNetwork(const Workload& workload);

}  // namespace wattshed::broadcast
