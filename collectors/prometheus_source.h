#pragma once

#include <set>

#include "collectors/config.h"
#include "collectors/prometheus_api.h"
#include "collectors/source.h"

namespace wattshed {

/// Each signal's query, and those of the presets whose series Prometheus has been seen to have.
class PrometheusSource final : public Source {
 public:
  explicit PrometheusSource(const PrometheusConfig& config) : config_(config), api_(config.client) {}

  void collect(Harvest& harvest) override;
  void cancel() override { api_.cancel(); }

  /// The samples of these signals at each of `steps` moments of the last `span`, oldest first; all count as taken at
  /// Instant{}. Throws as PrometheusApi does.
  std::vector<std::vector<Sample>> history(const std::set<Signal>& signals, Seconds span, int steps);

 private:
  struct Ask {
    /// As the health of sources shows it.
    std::string name;
    Signal signal;
    Query query;
    const Preset* preset = nullptr;
  };

  /// Empty if no preset is left to look for.
  std::string presenceQuery() const;
  void findPresets();
  std::vector<Ask> asks() const;
  std::vector<Sample> samplesOf(const Ask& ask);

  PrometheusConfig config_;
  PrometheusApi api_;
  /// They stay, since an exporter's series vanish with its last node, just when its `up` matters.
  std::set<std::string, std::less<>> metricsSeen_;
};

}  // namespace wattshed
