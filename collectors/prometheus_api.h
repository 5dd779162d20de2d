#pragma once

#include <map>
#include <vector>

#include "collectors/exposition.h"
#include "net/client.h"

namespace wattshed {

/// The HTTP API of Prometheus, which Thanos, Mimir and VictoriaMetrics also speak. A query throws TransportError, or
/// std::runtime_error for an answer that is an error or may be partial.
class PrometheusApi {
 public:
  explicit PrometheusApi(const ClientOptions& options) : client_(options) {}

  std::vector<Series> query(const std::string& text);
  /// Each point as a series with its timestamp. `end` is a Unix time.
  std::vector<Series> queryRange(const std::string& text, double end, Seconds span, Seconds step);
  /// The server's own Unix time.
  double now();
  void cancel() { client_.cancel(); }

 private:
  std::vector<Series> send(const std::string& path, Parameters form, std::string_view type);

  Client client_;
};

}  // namespace wattshed
