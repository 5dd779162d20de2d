#include "net/metric_page.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace wattshed {

MetricLabels with(MetricLabels labels, std::string name, std::string_view value) {
  labels.emplace_back(std::move(name), value);
  return labels;
}

struct MetricPage::Families {
  std::vector<prometheus::MetricFamily> all;
  std::map<std::string, std::size_t> byName;
};

MetricPage::MetricPage(std::string prefix) : prefix_(std::move(prefix)), families_(std::make_unique<Families>()) {}

MetricPage::~MetricPage() = default;

void MetricPage::set(const std::string& name, const char* help, const MetricLabels& labels,
                     std::optional<double> value) {
  if (!value) return;
  const auto [entry, isNew] = families_->byName.try_emplace(name, families_->all.size());
  if (isNew) {
    const auto type = name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
    families_->all.push_back({prefix_ + name, help, type, {}});
  }
  prometheus::ClientMetric& metric = families_->all[entry->second].metric.emplace_back();
  for (const auto& [label, text] : labels) metric.label.push_back({label, text});
  metric.gauge.value = metric.counter.value = *value;
}

std::string MetricPage::text() const { return prometheus::TextSerializer().Serialize(families_->all); }

}  // namespace wattshed
