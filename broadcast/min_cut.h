// Minimum cuts of the vertex tree, between the sources and the clients.
//
// A stream is the edge into its vertex. If a query ends there, one more edge leads from the vertex to the clients. On a
// tree, the greatest flow through an edge is the lesser of its label and of what the edges out of its vertex carry, so
// one pass from the leaves finds the maximum flow, and the edges that it fills are a minimum cut.
#pragma once

#include <vector>

#include "broadcast/vertex_tree.h"

namespace wattshed::broadcast {

struct EdgeLabel {
  /// For cutting the stream: it is broadcast, and the clients run everything downstream.
  double stream = 0;
  /// For the edge to the clients whose queries end here, which is cut if the server runs the vertex. 0 without any.
  double result = 0;
};
/// By needed stream.
using EdgeLabels = std::vector<EdgeLabel>;

/// DataMinCut's: bytes.
EdgeLabels dataLabels(const VertexTree& tree);
/// PowerMinCut's: the joules for the stream's own listeners to hear it and to run what is downstream. `overheard` adds
/// that share of all clients as listeners, which is how a sorted broadcast tends to work out.
EdgeLabels powerLabels(const VertexTree& tree, double overheard = 0);

/// By needed stream, whether the best cut from there on lies beyond its vertex. Of equal cuts, that spares the clients.
std::vector<bool> passedVertices(const VertexTree& tree, const EdgeLabels& labels);
Cut minimumCut(const VertexTree& tree, const EdgeLabels& labels);

}  // namespace wattshed::broadcast
