#include "broadcast/running_cut.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace wattshed::broadcast {
namespace {

constexpr std::size_t kNoPlace = kNoStream;

}  // namespace

void RunningCut::Marks::add(std::size_t item) {
  if (std::exchange(has_[item], 1) == 0) items_.push_back(item);
}

void RunningCut::Marks::clear() {
  for (const std::size_t item : items_) has_[item] = 0;
  items_.clear();
}

RunningCut::RunningCut(const VertexTree& tree)
    : tree_(tree),
      sorted_(tree.network.channel.organization == Organization::Sorted),
      cut_(tree.atSources()),
      heard_(tree.queries.size()),
      lastHeard_(tree.queries.size(), kNoStream),
      placeOf_(tree.needed, kNoPlace),
      changed_(tree.needed),
      stale_(tree.needed),
      unsettledClients_(tree.queries.size()) {
  for (std::size_t client = 0; client < heard_.size(); ++client) {
    joulesPerByte_.push_back(tree.joulesPerByte(client));
    wakeJoules_ += tree.network.clients[client].wakeJoules;
    indexEntryJoules_ += tree.network.channel.indexEntryBytes * joulesPerByte_.back();
  }
  for (std::size_t i = 0; i < tree.needed; ++i) {
    const Stream& stream = tree.streams[i];
    users_.push_back(stream.audience.size());
    uses_.emplace_back();
    for (const Member& member : stream.audience) {
      uses_[i].push_back(member.asks ? 1 : 0);
      if (stream.isSource()) {
        heard_[member.client].push_back(i);
      } else {
        ++uses_[stream.input][member.above];
      }
    }
    changed_.add(i);
  }
  rankPlaces();
}

void RunningCut::rankPlaces() {
  std::vector<std::tuple<double, std::string_view, std::size_t, std::size_t>> all;
  for (std::size_t i = 0; i < tree_.needed; ++i) {
    const Stream& stream = tree_.streams[i];
    places_.emplace_back(stream.audience.size());
    for (std::size_t others = 0; others < stream.audience.size(); ++others) {
      all.emplace_back(orderKey(stream.bytes, others + 1), stream.name, i, others);
    }
  }
  std::ranges::sort(all);
  for (const auto& [key, name, stream, others] : all) {
    places_[stream][others] = streamAt_.size();
    streamAt_.push_back(stream);
  }
  stretches_.resize(2 * std::bit_ceil(all.size()));
}

void RunningCut::setHeard(std::size_t client, std::size_t stream, bool heard) {
  std::vector<std::size_t>& streams = heard_[client];
  if (heard) {
    streams.push_back(stream);
    return;
  }
  *std::ranges::find(streams, stream) = streams.back();
  streams.pop_back();
}

void RunningCut::flip(std::size_t op) {
  const Stream& stream = tree_.streams[op];
  const bool toServer = !cut_[op];
  cut_[op] = toServer;
  for (std::size_t i = 0; i < stream.audience.size(); ++i) {
    const Member& member = stream.audience[i];
    if (uses_[op][i] > 0) setHeard(member.client, op, toServer);
    std::uint32_t& uses = uses_[stream.input][member.above];
    uses = toServer ? uses - 1 : uses + 1;
    if (uses != (toServer ? 0 : 1)) continue;
    users_[stream.input] = toServer ? users_[stream.input] - 1 : users_[stream.input] + 1;
    if (cut_[stream.input]) setHeard(member.client, stream.input, !toServer);
  }
  changed_.add(op);
  changed_.add(stream.input);
}

void RunningCut::flip(std::span<const std::size_t> operators) {
  for (const std::size_t op : operators) flip(op);
}

void RunningCut::moveTo(const Cut& cut) {
  for (std::size_t i = 0; i < tree_.needed; ++i) {
    if (cut[i] != cut_[i]) flip(i);
  }
}

double RunningCut::tuningJoules() {
  for (const std::size_t stream : changed_.items()) takePlace(stream);
  for (const std::size_t client : unsettledClients_.items()) findLastStream(client);
  for (const std::size_t stream : stale_.items()) {
    if (placeOf_[stream] == kNoPlace) continue;
    setStretch(placeOf_[stream], sorted_ ? sortedStretch(stream) : indexedStretch(stream));
  }
  for (Marks* marks : {&changed_, &unsettledClients_, &stale_}) marks->clear();
  return wakeJoules_ + stretches_[1].joules;
}

void RunningCut::takePlace(std::size_t stream) {
  const std::size_t place = cut_[stream] && users_[stream] > 0 ? places_[stream][users_[stream] - 1] : kNoPlace;
  const std::size_t before = std::exchange(placeOf_[stream], place);
  if (before == kNoPlace && place == kNoPlace) return;
  if (before != kNoPlace && before != place) setStretch(before, {});
  stale_.add(stream);
  if (sorted_) {
    for (const Member& member : tree_.streams[stream].audience) unsettledClients_.add(member.client);
    return;
  }
  takenPlaces_.erase(before);
  if (place != kNoPlace) takenPlaces_.insert(place);
  markFollower(before);
  markFollower(place);
}

void RunningCut::markFollower(std::size_t place) {
  if (const auto next = takenPlaces_.upper_bound(place); next != takenPlaces_.end()) stale_.add(streamAt_[*next]);
}

void RunningCut::findLastStream(std::size_t client) {
  std::size_t place = 0;
  for (const std::size_t stream : heard_[client]) place = std::max(place, placeOf_[stream]);
  const std::size_t before = std::exchange(lastHeard_[client], streamAt_[place]);
  if (before == lastHeard_[client]) return;
  stale_.add(lastHeard_[client]);
  if (before != kNoStream) stale_.add(before);
}

RunningCut::Stretch RunningCut::sortedStretch(std::size_t stream) const {
  double stopping = 0;
  for (const Member& member : tree_.streams[stream].audience) {
    if (lastHeard_[member.client] == stream) stopping += joulesPerByte_[member.client];
  }
  const double bytes = tree_.streams[stream].bytes;
  return {bytes, stopping, bytes * stopping};
}

RunningCut::Stretch RunningCut::indexedStretch(std::size_t stream) const {
  const auto place = takenPlaces_.find(placeOf_[stream]);
  const std::size_t previous = place == takenPlaces_.begin() ? kNoStream : streamAt_[*std::prev(place)];
  const Stream& own = tree_.streams[stream];
  double joules = indexEntryJoules_;
  for (std::size_t i = 0; i < own.audience.size(); ++i) {
    if (uses_[stream][i] == 0) continue;
    const std::size_t client = own.audience[i].client;
    joules += own.bytes * joulesPerByte_[client];
    const bool awake = previous == kNoStream || std::ranges::find(heard_[client], previous) != heard_[client].end();
    if (!awake) joules += tree_.network.clients[client].wakeJoules;
  }
  return {.joules = joules};
}

void RunningCut::setStretch(std::size_t place, Stretch stretch) {
  std::size_t at = stretches_.size() / 2 + place;
  stretches_[at] = stretch;
  for (at /= 2; at > 0; at /= 2) {
    const Stretch& early = stretches_[2 * at];
    const Stretch& late = stretches_[2 * at + 1];
    stretches_[at] = {early.bytes + late.bytes, early.joulesPerEarlierByte + late.joulesPerEarlierByte,
                      early.joules + late.joules + early.bytes * late.joulesPerEarlierByte};
  }
}

}  // namespace wattshed::broadcast
