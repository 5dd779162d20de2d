#pragma once

#include "collectors/config.h"
#include "collectors/source.h"

namespace wattshed {

/// Instant queries against the Prometheus HTTP API, which Thanos, Mimir and VictoriaMetrics also speak.
class PrometheusSource final : public Source {
 public:
  explicit PrometheusSource(const PrometheusConfig& config) : config_(config), client_(config.client) {}

  void collect(Harvest& harvest) override;
  void cancel() override { client_.cancel(); }

 private:
  std::vector<Series> query(const std::string& text);
  std::vector<Sample> samplesOf(Signal signal, const Query& wanted);

  PrometheusConfig config_;
  Client client_;
};

}  // namespace wattshed
