#include "broadcast/segments.h"

#include <algorithm>

#include "broadcast/min_cut.h"

namespace wattshed::broadcast {
namespace {

constexpr double kFewCombinations = 64;

}  // namespace

Segments::Segments(const VertexTree& tree)
    : tree_(tree),
      passed_{std::vector<bool>(tree.needed), passedVertices(tree, dataLabels(tree)),
              passedVertices(tree, powerLabels(tree)), std::vector<bool>(tree.needed, true)} {}

Segment Segments::pathTo(const Cut& cut, std::size_t last) const {
  Segment path;
  for (std::size_t at = last; !cut[at]; at = tree_.streams[at].input) path.push_back(at);
  std::ranges::reverse(path);
  return path;
}

Segment Segments::through(const Cut& cut, std::size_t stream, std::size_t way) const {
  Segment segment = pathTo(cut, stream);
  for (std::size_t at = stream + 1; at < tree_.streams[stream].end;) {
    if (!cut[at]) segment.push_back(at);
    at = !cut[at] && passed_.at(way)[at] ? at + 1 : tree_.streams[at].end;
  }
  return segment;
}

std::vector<Segment> Segments::everyCombination(const Cut& cut, std::size_t stream) const {
  std::vector<Segment> all{{}};
  for (std::size_t at = stream + 1; at < tree_.streams[stream].end;) {
    const std::size_t input = tree_.streams[at].input;
    if (cut[at]) {
      at = tree_.streams[at].end;
      continue;
    }
    for (std::size_t i = 0, count = all.size(); i < count; ++i) {
      if (input != stream && !std::ranges::binary_search(all[i], input)) continue;
      Segment longer = all[i];
      longer.push_back(at);
      all.push_back(std::move(longer));
    }
    ++at;
  }
  all.erase(all.begin());
  return all;
}

std::vector<Segment> Segments::likelyCombinations(const Cut& cut, std::size_t stream) const {
  std::vector<Segment> likely;
  for (std::size_t at = stream; at < tree_.streams[stream].end;) {
    if (at != stream && cut[at]) {
      at = tree_.streams[at].end;
      continue;
    }
    if (at != stream) likely.push_back(pathTo(cut, at));
    if (tree_.streams[at].readers.size() > 1) {
      for (std::size_t way = 0; way < kWaysOn; ++way) likely.push_back(through(cut, at, way));
    }
    ++at;
  }
  std::ranges::sort(likely);
  likely.erase(std::ranges::unique(likely).begin(), likely.end());
  return likely;
}

std::vector<Segment> Segments::beyond(const Cut& cut) const {
  const std::vector<double> cuts = countCuts(tree_, cut);
  std::vector<Segment> all;
  for (std::size_t stream = 0; stream < tree_.needed; ++stream) {
    if (!cut[stream] || cuts[stream] < 2) continue;
    std::vector<Segment> own =
        cuts[stream] <= kFewCombinations ? everyCombination(cut, stream) : likelyCombinations(cut, stream);
    std::ranges::move(own, std::back_inserter(all));
  }
  return all;
}

std::vector<double> countCuts(const VertexTree& tree, const Cut& cut) {
  std::vector<double> cuts(tree.needed, 1);
  for (std::size_t i = tree.needed; i-- > 0;) {
    if (!cut[i]) cuts[tree.streams[i].input] *= 1 + cuts[i];
  }
  return cuts;
}

}  // namespace wattshed::broadcast
