#include "collectors/prometheus_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/document.h"
#include "model/fleet.h"
#include "model/text.h"

namespace wattshed {
namespace {

constexpr std::string_view kSourceName = "prometheus";

Value bodyOf(const Response& response) {
  try {
    return parseJson(response.body, "the answer");
  } catch (const InputError& error) {
    if (response.ok()) {
      throw std::runtime_error(fmt::format("the answer is not from a Prometheus API: {}", error.cause()));
    }
  }
  return {};
}

std::vector<Series> seriesIn(const Response& response) {
  const Value body = bodyOf(response);
  if (body["status"].text() != "success") {
    const std::string cause = body["error"].isNull() ? response.body : body["error"].text();
    throw std::runtime_error(fmt::format("HTTP {}: {}", response.status, inQuotes(trimmed(cause))));
  }
  // Half of a sum would read as a real fall.
  if (body["isPartial"].flag()) throw std::runtime_error("the answer is partial");
  if (const auto& warnings = body["warnings"].children(); !warnings.empty()) {
    throw std::runtime_error("the answer may be partial: " + inQuotes(warnings.front().text()));
  }
  const Field data = Field(body, "the answer")["data"];
  if (const std::string type = data["resultType"].text(); type != "vector") {
    throw std::runtime_error(fmt::format("the query gives a {}; it must give an instant vector", inQuotes(type)));
  }
  std::vector<Series> result;
  for (const Field& item : data.itemsOf("result")) {
    const std::vector<Value>& pair = item.value()["value"].children();
    const double value = pair.size() == 2 ? parseSampleValue(pair[1].text()).value_or(NAN) : NAN;
    result.emplace_back(Series{"", item["metric"].labels(), value}).labels.erase("__name__");
  }
  return result;
}

/// Finds the age of a result's raw samples. Either side may have labels that the other lacks, so series are joined on
/// the labels that all of both have.
class Ages {
 public:
  Ages(const std::vector<Series>& ages, const std::vector<Series>& values) {
    if (!values.empty()) shared_ = values.front().labels;
    for (const auto* side : {&ages, &values}) {
      for (const Series& series : *side) {
        std::erase_if(shared_, [&](const auto& label) { return !series.labels.contains(label.first); });
      }
    }
    for (const Series& age : ages) {
      double& oldest = oldest_[keyOf(age)];
      oldest = std::max(oldest, age.value);
    }
  }

  std::optional<Seconds> of(const Series& series) const {
    const auto found = oldest_.find(keyOf(series));
    return found == oldest_.end() ? std::nullopt : std::optional(Seconds(found->second));
  }

 private:
  std::vector<std::string> keyOf(const Series& series) const {
    std::vector<std::string> key;
    key.reserve(shared_.size());
    for (const auto& label : shared_) key.push_back(series.labels.at(label.first));
    return key;
  }

  Labels shared_;
  std::map<std::vector<std::string>, double> oldest_;
};

}  // namespace

std::vector<Series> PrometheusSource::query(const std::string& text) {
  // The last two ask Thanos and VictoriaMetrics to fail rather than answer in part.
  const Parameters form{{"query", text}, {"partial_response", "false"}, {"deny_partial_response", "1"}};
  return seriesIn(client_.send(
      {"POST", "/api/v1/query", {}, {{"Content-Type", "application/x-www-form-urlencoded"}}, formEncoded(form)}));
}

std::vector<Sample> PrometheusSource::samplesOf(Signal signal, const Query& wanted) {
  const Instant asked = std::chrono::steady_clock::now();
  std::vector<Series> values = query(wanted.text);
  if (values.empty()) return {};
  // Subtracted on the server, so that our clock need not agree with its clock.
  const Ages ages(query(fmt::format("time() - ({}\n)", wanted.timestampQuery)), values);
  std::vector<Sample> samples;
  for (Series& series : values) {
    // A rate lingers after its series has gone; then there is no raw sample, and no reading.
    if (const auto age = ages.of(series)) {
      samples.push_back({signal, std::move(series.labels), series.value, kSourceName, asked - *age});
    }
  }
  return samples;
}

void PrometheusSource::collect(Harvest& harvest) {
  std::string unreachable;
  for (const SignalInfo& info : allSignals()) {
    const Query wanted = config_.queryFor(info.signal);
    if (wanted.text.empty()) continue;
    // One time-out is enough for a round.
    SourceHealth& health =
        harvest.health.emplace_back(SourceHealth{std::string(kSourceName), std::string(info.name), unreachable});
    if (!unreachable.empty()) continue;
    try {
      std::ranges::move(samplesOf(info.signal, wanted), std::back_inserter(harvest.samples));
    } catch (const TransportError& error) {
      health.error = unreachable = error.what();
    } catch (const std::exception& error) {
      health.error = error.what();
    }
  }
}

}  // namespace wattshed
