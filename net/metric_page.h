#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace wattshed {

constexpr auto kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

using MetricLabels = std::vector<std::pair<std::string, std::string>>;

MetricLabels with(MetricLabels labels, std::string name, std::string_view value);

/// Figures in Prometheus's text format. Names get a prefix; one that ends in `_total` is a counter's.
class MetricPage {
 public:
  explicit MetricPage(std::string prefix);
  ~MetricPage();
  MetricPage(const MetricPage&) = delete;
  MetricPage& operator=(const MetricPage&) = delete;

  /// What is unknown is left out.
  void set(const std::string& name, const char* help, const MetricLabels& labels, std::optional<double> value);
  void flag(const std::string& name, const char* help, const MetricLabels& labels, bool value) {
    set(name, help, labels, value ? 1 : 0);
  }

  std::string text() const;

 private:
  struct Families;
  std::string prefix_;
  std::unique_ptr<Families> families_;
};

}  // namespace wattshed
