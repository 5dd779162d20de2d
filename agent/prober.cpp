#include "agent/prober.h"

#include <fmt/format.h>

#include "model/document.h"
#include "model/field.h"
#include "net/tcp_probe.h"

namespace wattshed {
namespace {

/// The first handshake may wait for an address to be found on the LAN, or for a radio to wake.
constexpr int kTries = 2;
constexpr std::size_t kMostPeers = 64;

Address addressOf(const std::string& text, int defaultPort) {
  try {
    return Address::parse(text);
  } catch (const std::invalid_argument&) {
    return {std::string(hostOf(text)), defaultPort};
  }
}

}  // namespace

Peers fetchPeers(const ClientOptions& controller, const std::string& node, int defaultPort) {
  const Response response = Client(controller).send({.path = "/v1/nodes/" + percentEncoded(node) + "/peers"});
  if (response.status == 404) throw std::runtime_error("the controller has no node of this name; see --node");
  if (response.status == 401) throw std::runtime_error("the controller wants a token; see --token-file");
  if (response.status == 503) throw std::runtime_error("the controller has no readings yet");
  if (!response.ok()) throw std::runtime_error(fmt::format("the controller answers with HTTP {}", response.status));
  const Value document = parseJson(response.body, "the controller's answer");
  Peers peers;
  for (const Field& item : Field(document, "the controller's answer")["items"].items()) {
    if (peers.size() < kMostPeers) peers[item["name"].name()] = addressOf(item["address"].text(), defaultPort);
  }
  return peers;
}

std::vector<ProbeResult> Prober::probe(const Peers& peers, Seconds timeout) {
  std::erase_if(answeredOnce_, [&](const std::string& name) { return !peers.contains(name); });
  std::vector<Address> addresses;
  std::vector<ProbeResult> all;
  for (const auto& [name, address] : peers) {
    addresses.push_back(address);
    all.push_back({name});
  }
  std::vector<bool> silent(all.size());
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const std::vector<Handshake> handshakes = timeHandshakes(addresses, timeout);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (handshakes[i].result == Handshake::Result::Silent) silent[i] = true;
      if (handshakes[i].result != Handshake::Result::Answered) continue;
      all[i].roundTrip = std::min(all[i].roundTrip.value_or(handshakes[i].roundTrip), handshakes[i].roundTrip);
      answeredOnce_.insert(all[i].peer);
    }
  }
  std::vector<ProbeResult> known;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (silent[i] || answeredOnce_.contains(all[i].peer)) known.push_back(all[i]);
  }
  return known;
}

}  // namespace wattshed
