// The paper's vertex tree. Each source and operator puts out one stream; a vertex holds the operators that read one
// stream, and the edge into it is that stream, however many they are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "broadcast/query_network.h"

namespace wattshed::broadcast {

constexpr std::size_t kNoStream = std::numeric_limits<std::size_t>::max();
/// Counting each client once for every source and operator that its queries pass through.
constexpr std::size_t kMostMembers = 1'000'000;

/// A client that has a query at or below a stream.
struct Member {
  std::size_t client = 0;
  /// Where the same client stands in the audience of the stream's input.
  std::size_t above = 0;
  /// Whether one of its queries ends here.
  bool asks = false;
};

/// A source or an operator, and its output. Amounts are per cycle.
struct Stream {
  std::string name{};
  std::size_t input = kNoStream;
  double tuples = 0;
  double bytes = 0;
  /// To make it from its input.
  double cycles = 0;
  /// What its audience spends on those cycles if the server does not.
  double clientJoules = 0;
  /// The same for all the operators downstream of it.
  double downstreamJoules = 0;
  /// The operators of its vertex that some client needs.
  std::vector<std::size_t> readers{};
  /// One past the last stream downstream of it.
  std::size_t end = 0;
  std::vector<Member> audience{};

  bool isSource() const { return input == kNoStream; }
};

/// By stream, whether the server makes it. Always so for a source, and for the input of one that it makes.
using Cut = std::vector<bool>;

struct VertexTree {
  /// Precondition: the network is valid, as `readNetwork` leaves it. Throws InputError if it is too large.
  explicit VertexTree(QueryNetwork declared);

  /// The cut that leaves every operator to the clients.
  Cut atSources() const;
  /// What the operators that a cut leaves to the clients cost them.
  double processingJoules(const Cut& cut) const;
  double joulesPerByte(std::size_t client) const {
    return network.clients[client].tuneWatts / network.channel.bytesPerSecond;
  }

  QueryNetwork network;
  /// First the `needed` ones that have an audience, depth first; then the rest.
  std::vector<Stream> streams;
  std::size_t needed = 0;
  /// By client, the streams that it asks for.
  std::vector<std::vector<std::size_t>> queries;
};

/// What a broadcast is ordered by, before names: bytes per listener, to 9 significant digits.
double orderKey(double bytes, std::size_t listeners);

}  // namespace wattshed::broadcast
