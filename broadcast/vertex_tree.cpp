#include "broadcast/vertex_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "model/text.h"

namespace wattshed::broadcast {
namespace {

constexpr double kMostPerCycle = 1e30;

using Names = std::unordered_set<std::string_view>;

Names neededNames(const QueryNetwork& network) {
  std::unordered_map<std::string_view, std::string_view> inputs;
  for (const Operator& op : network.operators) inputs.emplace(op.name, op.input);
  Names needed;
  for (const Client& client : network.clients) {
    for (std::string_view name : client.queries) {
      while (needed.insert(name).second && inputs.contains(name)) name = inputs.at(name);
    }
  }
  return needed;
}

/// Lays the streams out with their flows: the needed ones depth first, and the others after them.
class Layout {
 public:
  Layout(const QueryNetwork& network, const Names& needed) : needed_(needed) {
    for (const Operator& op : network.operators) readers_[op.input].push_back(&op);
    for (const Source& source : network.sources) {
      add({.name = source.name, .tuples = source.tuplesPerSecond * network.channel.cycleSeconds}, source.tupleBytes);
    }
    while (!postponed_.empty()) {
      auto [stream, tupleBytes] = std::move(postponed_.back());
      postponed_.pop_back();
      add(std::move(stream), tupleBytes);
    }
  }

  std::vector<Stream> streams;

 private:
  void add(Stream stream, double tupleBytes) {
    if (streams.size() < needed_.size() && !needed_.contains(stream.name)) {
      postponed_.emplace_back(std::move(stream), tupleBytes);
      return;
    }
    stream.bytes = stream.tuples * tupleBytes;
    if (std::max({stream.tuples, tupleBytes, stream.bytes}) > kMostPerCycle) {
      throw InputError(
          fmt::format("{} puts out more than {} tuples or bytes in a cycle: check the selectivities and "
                      "projectivities that lead to it",
                      inQuotes(stream.name), kMostPerCycle));
    }
    const std::size_t index = streams.size();
    const double tuples = stream.tuples;
    const auto readers = readers_.find(stream.name);
    if (index < needed_.size() && !stream.isSource()) streams[stream.input].readers.push_back(index);
    streams.push_back(std::move(stream));
    if (readers != readers_.end()) {
      for (const Operator* op : readers->second) {
        add({.name = op->name,
             .input = index,
             .tuples = tuples * op->selectivity,
             .cycles = tuples * op->cyclesPerTuple},
            tupleBytes * op->projectivity);
      }
    }
    streams[index].end = std::min(streams.size(), needed_.size());
  }

  const Names& needed_;
  std::unordered_map<std::string_view, std::vector<const Operator*>> readers_;
  std::vector<std::pair<Stream, double>> postponed_;
};

/// Adds the client to the audiences from `last` up to its source. Returns how many it was new to.
std::size_t join(std::vector<Stream>& streams, std::size_t last, std::size_t client) {
  const auto has = [&](std::size_t at) {
    return !streams[at].audience.empty() && streams[at].audience.back().client == client;
  };
  std::size_t joined = 0;
  for (std::size_t at = last; at != kNoStream && !has(at); at = streams[at].input, ++joined) {
    const std::size_t input = streams[at].input;
    const std::size_t above = input == kNoStream ? 0 : streams[input].audience.size() - (has(input) ? 1 : 0);
    streams[at].audience.push_back({client, above});
  }
  streams[last].audience.back().asks = true;
  return joined;
}

}  // namespace

VertexTree::VertexTree(QueryNetwork declared) : network(std::move(declared)), queries(network.clients.size()) {
  const Names names = neededNames(network);
  needed = names.size();
  streams = std::move(Layout(network, names).streams);
  std::unordered_map<std::string_view, std::size_t> indexOf;
  for (std::size_t i = 0; i < needed; ++i) indexOf.emplace(streams[i].name, i);

  std::size_t members = 0;
  for (std::size_t client = 0; client < queries.size(); ++client) {
    for (const std::string& name : network.clients[client].queries) {
      queries[client].push_back(indexOf.at(name));
      members += join(streams, queries[client].back(), client);
    }
    if (members > kMostMembers) {
      throw InputError(
          fmt::format("the network is too large: over all clients, queries pass through more than {} "
                      "sources and operators",
                      kMostMembers));
    }
  }
  for (Stream& stream : streams | std::views::take(needed) | std::views::reverse) {
    for (const Member& member : stream.audience) {
      const Client& client = network.clients[member.client];
      stream.clientJoules += stream.cycles / client.cyclesPerSecond * client.processWatts;
    }
    if (!stream.isSource()) streams[stream.input].downstreamJoules += stream.clientJoules + stream.downstreamJoules;
  }
}

Cut VertexTree::atSources() const {
  Cut cut(streams.size());
  for (std::size_t i = 0; i < streams.size(); ++i) cut[i] = streams[i].isSource();
  return cut;
}

double VertexTree::processingJoules(const Cut& cut) const {
  double joules = 0;
  for (std::size_t i = 0; i < needed; ++i) joules += cut[i] ? 0 : streams[i].clientJoules;
  return joules;
}

double orderKey(double bytes, std::size_t listeners) {
  std::array<char, 32> digits{};
  double key = bytes / static_cast<double>(listeners);
  const auto written = std::to_chars(digits.begin(), digits.end(), key, std::chars_format::scientific, 8);
  std::from_chars(digits.data(), written.ptr, key);
  return key;
}

}  // namespace wattshed::broadcast
