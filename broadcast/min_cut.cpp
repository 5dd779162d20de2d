#include "broadcast/min_cut.h"

#include <algorithm>

namespace wattshed::broadcast {

EdgeLabels dataLabels(const VertexTree& tree) {
  EdgeLabels labels;
  for (std::size_t i = 0; i < tree.needed; ++i) {
    const Stream& stream = tree.streams[i];
    labels.push_back({stream.bytes, std::ranges::any_of(stream.audience, &Member::asks) ? stream.bytes : 0});
  }
  return labels;
}

EdgeLabels powerLabels(const VertexTree& tree, double overheard) {
  double bystanders = 0;
  for (std::size_t client = 0; client < tree.queries.size(); ++client) {
    bystanders += overheard * tree.joulesPerByte(client);
  }
  EdgeLabels labels;
  for (std::size_t i = 0; i < tree.needed; ++i) {
    const Stream& stream = tree.streams[i];
    double all = bystanders;
    double asking = std::ranges::any_of(stream.audience, &Member::asks) ? bystanders : 0;
    for (const Member& member : stream.audience) {
      all += tree.joulesPerByte(member.client);
      if (member.asks) asking += tree.joulesPerByte(member.client);
    }
    labels.push_back({stream.bytes * all + stream.downstreamJoules, stream.bytes * asking});
  }
  return labels;
}

std::vector<bool> passedVertices(const VertexTree& tree, const EdgeLabels& labels) {
  std::vector<double> flow(tree.needed);
  std::vector<bool> passed(tree.needed);
  for (std::size_t i = tree.needed; i-- > 0;) {
    double onward = labels[i].result;
    for (const std::size_t reader : tree.streams[i].readers) onward += flow[reader];
    passed[i] = onward <= labels[i].stream;
    flow[i] = std::min(onward, labels[i].stream);
  }
  return passed;
}

Cut minimumCut(const VertexTree& tree, const EdgeLabels& labels) {
  const std::vector<bool> passed = passedVertices(tree, labels);
  Cut cut = tree.atSources();
  for (std::size_t i = 0; i < tree.needed; ++i) {
    for (const std::size_t reader : tree.streams[i].readers) cut[reader] = cut[i] && passed[i];
  }
  return cut;
}

}  // namespace wattshed::broadcast
