#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/units.h"
#include "net/client.h"

namespace wattshed {

/// By the name of a node or a zone.
using Peers = std::map<std::string, Address>;

struct ProbeResult {
  std::string peer{};
  /// Empty if it cannot be reached.
  std::optional<Seconds> roundTrip{};
};

/// What the controller wants this node to probe. An address without a port gets `defaultPort`. Throws
/// std::runtime_error.
Peers fetchPeers(const ClientOptions& controller, const std::string& node, int defaultPort);

/// Times TCP handshakes. One thread at a time.
class Prober {
 public:
  /// Leaves out a peer that has never answered, if its name is unknown or it refuses: nothing listens there, which
  /// says nothing about the network.
  std::vector<ProbeResult> probe(const Peers& peers, Seconds timeout);

 private:
  std::set<std::string> answeredOnce_;
};

}  // namespace wattshed
