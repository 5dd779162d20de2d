// A cut that changes a few operators at a time, and knows its tuning energy without laying the broadcast out again.
//
// A stream's place in the order depends only on how many listen, so every place that one could take is ranked at the
// start. A segment tree over the ranks sums the energy. Nothing is kept as a running sum, so a cut has the same energy
// however it was reached. `outcomeOf` is its slow twin.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "broadcast/vertex_tree.h"

namespace wattshed::broadcast {

class RunningCut {
 public:
  /// Starts at the sources. The tree must outlive it.
  explicit RunningCut(const VertexTree& tree);

  const VertexTree& tree() const { return tree_; }
  const Cut& cut() const { return cut_; }
  /// Moves a needed operator to the other side.
  void flip(std::size_t op);
  void flip(std::span<const std::size_t> operators);
  void moveTo(const Cut& cut);
  /// Precondition: the cut is closed upstream.
  double tuningJoules();
  /// What waking once costs all clients: no cut tunes for less.
  double leastTuningJoules() const { return wakeJoules_; }

 private:
  /// A stretch of the broadcast. In a sorted one, clients that stop within it pay for all that comes before.
  struct Stretch {
    double bytes = 0;
    double joulesPerEarlierByte = 0;
    double joules = 0;
  };

  /// Numbers below a size, each held once.
  class Marks {
   public:
    explicit Marks(std::size_t size) : has_(size) {}
    void add(std::size_t item);
    void clear();
    const std::vector<std::size_t>& items() const { return items_; }

   private:
    std::vector<std::uint8_t> has_;
    std::vector<std::size_t> items_;
  };

  void rankPlaces();
  void setHeard(std::size_t client, std::size_t stream, bool heard);
  void takePlace(std::size_t stream);
  void markFollower(std::size_t place);
  void findLastStream(std::size_t client);
  Stretch sortedStretch(std::size_t stream) const;
  Stretch indexedStretch(std::size_t stream) const;
  void setStretch(std::size_t place, Stretch stretch);

  const VertexTree& tree_;
  bool sorted_;
  Cut cut_;
  double wakeJoules_ = 0;
  double indexEntryJoules_ = 0;
  std::vector<double> joulesPerByte_;

  /// By stream and member of its audience: its readers on that client, and 1 if the client asks for it.
  std::vector<std::vector<std::uint32_t>> uses_;
  /// By stream, the members with a use for it. They listen if the server makes it.
  std::vector<std::size_t> users_;
  /// By client.
  std::vector<std::vector<std::size_t>> heard_;
  std::vector<std::size_t> lastHeard_;

  /// By stream and by listeners less one.
  std::vector<std::vector<std::size_t>> places_;
  std::vector<std::size_t> streamAt_;
  std::vector<std::size_t> placeOf_;
  /// Only for an indexed broadcast, where neighbours matter.
  std::set<std::size_t> takenPlaces_;
  std::vector<Stretch> stretches_;

  Marks changed_;
  Marks stale_;
  Marks unsettledClients_;
};

}  // namespace wattshed::broadcast
