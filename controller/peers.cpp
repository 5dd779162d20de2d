#include "controller/peers.h"

#include <algorithm>
#include <map>
#include <set>

namespace wattshed {
namespace {

constexpr std::size_t kSmallFleet = 16;
constexpr std::size_t kPeersInOwnZone = 2;
constexpr std::size_t kOtherZones = 8;
constexpr std::size_t kMostOrigins = 16;
constexpr std::size_t kMostCutLinks = 8;

using Addresses = std::map<std::string, std::string>;

std::set<std::string> sampleOf(const Fleet& fleet, const Addresses& agents, const Node& node) {
  std::set<std::string> sample;
  if (agents.size() <= kSmallFleet) {
    for (const auto& agent : agents) sample.insert(agent.first);
    return sample;
  }
  std::map<std::string, std::vector<std::string>> byZone;
  for (const Node& each : fleet.nodes) {
    if (agents.contains(each.name) || each.name == node.name) byZone[each.zone].push_back(each.name);
  }
  const std::vector<std::string> own = std::move(byZone.extract(node.zone).mapped());
  const auto rank = static_cast<std::size_t>(std::ranges::find(own, node.name) - own.begin());
  for (std::size_t step = 1; step <= kPeersInOwnZone; ++step) sample.insert(own[(rank + step) % own.size()]);

  // From the zone after its own, so that not every zone starts with the same ones.
  std::vector<const std::vector<std::string>*> others;
  others.reserve(byZone.size());
  for (const auto& entry : byZone) others.push_back(&entry.second);
  const auto first = static_cast<std::size_t>(std::distance(byZone.begin(), byZone.upper_bound(node.zone)));
  for (std::size_t step = 0; step < std::min(kOtherZones, others.size()); ++step) {
    const std::vector<std::string>& zone = *others[(first + rank * kOtherZones + step) % others.size()];
    sample.insert(zone[rank % zone.size()]);
  }
  return sample;
}

}  // namespace

std::vector<Peer> peersOf(const Snapshot& snapshot, const Node& node) {
  Addresses addresses;
  for (const auto& [name, seen] : snapshot.readings->nodes) {
    if (!seen.agentAddress.empty()) addresses.emplace(name, seen.agentAddress);
  }
  std::set<std::string> chosen = sampleOf(*snapshot.fleet, addresses, node);
  for (const Zone& zone : snapshot.fleet->zones) {
    if (!zone.address.empty()) addresses.emplace(zone.name, zone.address);
  }
  const auto choose = [&](const std::string& name, std::size_t& room) {
    if (room > 0 && addresses.contains(name) && chosen.insert(name).second) --room;
  };
  std::size_t origins = kMostOrigins;
  for (const JobView& job : snapshot.jobs) {
    for (const Operator& op : job.spec().operators) choose(op.origin, origins);
  }
  // Before its job comes, so that the first placement is right.
  for (const Zone& zone : snapshot.fleet->zones) choose(zone.name, origins);
  std::size_t cutLinks = kMostCutLinks;
  for (const Link& link : snapshot.fleet->links) {
    if (link.latencyMs != kUnreachable) continue;
    if (link.a == node.name || link.b == node.name) choose(link.a == node.name ? link.b : link.a, cutLinks);
  }
  chosen.erase(node.name);
  std::vector<Peer> peers;
  peers.reserve(chosen.size());
  for (const std::string& name : chosen) peers.push_back({name, addresses.at(name)});
  return peers;
}

}  // namespace wattshed
