// Segments: operators just beyond a cut stream that could move back to the server together.
#pragma once

#include <array>
#include <vector>

#include "broadcast/vertex_tree.h"

namespace wattshed::broadcast {

/// Inputs first. With the cut, it is closed upstream.
using Segment = std::vector<std::size_t>;

class Segments {
 public:
  /// The tree must outlive it.
  explicit Segments(const VertexTree& tree);

  /// The clients' operators on the way to `last`, and that one.
  Segment pathTo(const Cut& cut, std::size_t last) const;
  /// The path to a stream, all its readers, and what follows them in the way of this number, below `kWaysOn`.
  Segment through(const Cut& cut, std::size_t stream, std::size_t way) const;
  /// Those beyond every cut stream. Where there are few, all. Elsewhere, those of one query, and those through each
  /// stream that queries share.
  std::vector<Segment> beyond(const Cut& cut) const;

  /// Nothing, as far as DataMinCut would go from there, as far as PowerMinCut would, and everything.
  static constexpr std::size_t kWaysOn = 4;

 private:
  std::vector<Segment> everyCombination(const Cut& cut, std::size_t stream) const;
  std::vector<Segment> likelyCombinations(const Cut& cut, std::size_t stream) const;

  const VertexTree& tree_;
  std::array<std::vector<bool>, kWaysOn> passed_;
};

/// By needed stream, in how many ways what the cut leaves to the clients beyond it could be cut.
std::vector<double> countCuts(const VertexTree& tree, const Cut& cut);

}  // namespace wattshed::broadcast
