#include "collectors/prometheus_api.h"

#include <fmt/format.h>

#include <cmath>

#include "model/document.h"
#include "model/text.h"

namespace wattshed {
namespace {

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

std::vector<Series> seriesIn(const Response& response, std::string_view expectedType) {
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
  if (const std::string type = data["resultType"].text(); type != expectedType) {
    throw std::runtime_error(fmt::format("the query gives a {}; it must give an instant vector", inQuotes(type)));
  }
  std::vector<Series> result;
  for (const Field& item : data.itemsOf("result")) {
    Series series{item.value()["metric"]["__name__"].text(), item["metric"].labels()};
    series.labels.erase("__name__");
    const auto add = [&](const std::vector<Value>& pair) {
      series.value = pair.size() == 2 ? parseSampleValue(pair[1].text()).value_or(NAN) : NAN;
      if (!pair.empty()) series.timestampSeconds = pair[0].number();
      result.push_back(series);
    };
    if (expectedType == "vector") add(item.value()["value"].children());
    for (const Value& point : item.value()["values"].children()) add(point.children());
  }
  return result;
}

}  // namespace

std::vector<Series> PrometheusApi::send(const std::string& path, Parameters form, std::string_view type) {
  // These ask Thanos and VictoriaMetrics to fail rather than answer in part.
  form.insert({{"partial_response", "false"}, {"deny_partial_response", "1"}});
  return seriesIn(
      client_.send({"POST", path, {}, {{"Content-Type", "application/x-www-form-urlencoded"}}, formEncoded(form)}),
      type);
}

std::vector<Series> PrometheusApi::query(const std::string& text) {
  return send("/api/v1/query", {{"query", text}}, "vector");
}

std::vector<Series> PrometheusApi::queryRange(const std::string& text, double end, Seconds span, Seconds step) {
  const auto seconds = [](double value) { return fmt::format("{:.3f}", value); };
  return send(
      "/api/v1/query_range",
      {{"query", text}, {"start", seconds(end - span.count())}, {"end", seconds(end)}, {"step", seconds(step.count())}},
      "matrix");
}

double PrometheusApi::now() {
  const std::vector<Series> result = query("vector(time())");
  if (result.size() != 1) throw std::runtime_error("the server does not tell its time");
  return result.front().value;
}

}  // namespace wattshed
