#include "emulator/scenario.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "model/fleet_manifest.h"
#include "model/text.h"

namespace wattshed {
namespace {

constexpr double kMaxSteps = 5e6;

Seconds positiveDuration(const Field& field) {
  if (field.duration().count() <= 0) field.fail("must be more than 0");
  return field.duration();
}

Episode readEpisode(const Field& field) {
  Episode episode{field["at"].duration(), positiveDuration(field["for"])};
  if (const auto every = field.find("every")) {
    episode.every = every->duration();
    if (episode.every <= episode.length) every->fail("must be longer than `for`");
  }
  return episode;
}

LoadShape readShape(const Field& field) {
  const auto given = [&](std::string_view name) { return field.find(name) ? 1 : 0; };
  if (given("share") + given("points") + given("sine") > 1) field.fail("give only one of share, points and sine");
  LoadShape load;
  if (const auto share = field.find("share")) load.points = {{Seconds(0), share->number(0, 1000)}};
  if (const auto points = field.find("points")) {
    load.points.clear();
    for (const Field& point : points->items()) {
      const Seconds at = point.allow({"at", "share"})["at"].duration();
      if (!load.points.empty() && at <= load.points.back().first) {
        point["at"].fail("must be later than the point before");
      }
      load.points.emplace_back(at, point["share"].number(0, 1000));
    }
    if (load.points.empty()) points->fail("needs at least one point");
  }
  if (const auto sine = field.find("sine")) {
    const double low = sine->allow({"low", "high", "period"})["low"].number(0, 1000);
    load.sine = {low, (*sine)["high"].number(low, 1000), positiveDuration((*sine)["period"])};
  }
  for (const Field& spike : field.itemsOf("spikes")) {
    load.spikes.emplace_back(readEpisode(spike.allow({"at", "for", "every", "factor"})),
                             spike["factor"].number(0, 1000));
  }
  return load;
}

/// `text` must be what one of `names` gives for some node.
std::string known(const Field& field, const std::string& text, const Fleet& fleet, std::string_view kind,
                  std::initializer_list<std::function<std::string(const Node&)>> names) {
  std::vector<std::string> all;
  for (const auto& name : names) std::ranges::transform(fleet.nodes, std::back_inserter(all), name);
  if (text.empty() || std::ranges::find(all, text) == all.end()) {
    field.fail("the Fleet has no " + std::string(kind) + " " + inQuotes(text) + suggestion(text, all));
  }
  return text;
}

std::string readNodeName(const Field& field, const Fleet& fleet) {
  return known(field, field.name(), fleet, "node", {&Node::name});
}

std::string readZoneName(const Field& field, const Fleet& fleet) {
  return known(field, field.name(), fleet, "zone", {&Node::zone});
}

NodeLoss readLoss(const Field& field, const Fleet& fleet) {
  const auto node = field.allow({"at", "for", "every", "node"}).find("node");
  return {readEpisode(field), node ? readNodeName(*node, fleet) : ""};
}

std::optional<Trend> readTrend(const std::optional<Field>& field) {
  if (!field) return std::nullopt;
  return Trend{field->allow({"peak", "share", "points", "sine", "spikes"})["peak"].number(0, 1e9), readShape(*field)};
}

void readPowerSupply(const Field& spec, const Fleet& fleet, Scenario& scenario) {
  for (const Field& entry : spec.find("truePower") ? spec["truePower"].entries() : std::vector<Field>{}) {
    std::vector<std::string> warnings;
    const std::string name = known(entry, entry.key(), fleet, "node or model", {&Node::name, &Node::modelName});
    scenario.truth.curves[name] = readPower(entry.allow({"watts", "profile"}), warnings).watts;
  }
  for (const Field& node : spec.itemsOf("unmetered")) scenario.truth.unmetered.insert(readNodeName(node, fleet));
  for (const Field& outage : spec.itemsOf("outages")) {
    const auto zone = outage.allow({"at", "for", "every", "zone"}).find("zone");
    scenario.outages.push_back({readEpisode(outage), zone ? readZoneName(*zone, fleet) : ""});
  }
  for (const Field& zone : spec.itemsOf("zones")) {
    zone.allow({"name", "gramsPerKWh", "solarWatts"});
    scenario.zones.push_back(
        {readZoneName(zone["name"], fleet), readTrend(zone.find("gramsPerKWh")), readTrend(zone.find("solarWatts"))});
  }
}

}  // namespace

std::optional<int> Episode::occurrence(Seconds time) const {
  if (time < at) return std::nullopt;
  const double round = every ? std::floor((time - at) / *every) : 0;
  return time - at - round * every.value_or(Seconds(0)) < length ? std::optional(static_cast<int>(round))
                                                                 : std::nullopt;
}

double LoadShape::at(Seconds time) const {
  double share = points.back().second;
  const auto next = std::ranges::upper_bound(points, time, {}, [](const auto& point) { return point.first; });
  if (sine) {
    share = sine->low + (sine->high - sine->low) * (1 - std::cos(2 * std::numbers::pi * (time / sine->period))) / 2;
  } else if (next == points.begin()) {
    share = next->second;
  } else if (next != points.end()) {
    const auto last = std::prev(next);
    share = std::lerp(last->second, next->second, (time - last->first) / (next->first - last->first));
  }
  for (const auto& [episode, factor] : spikes) share *= episode.occurrence(time) ? factor : 1;
  return share;
}

Scenario readScenario(const Field& manifest, const Fleet& fleet) {
  Scenario scenario{readEnvelope(manifest, "Scenario").name};
  const Field spec = manifest["spec"];
  spec.allow({"duration", "step", "seed", "noise", "powerError", "costError", "moveDowntime", "peakFill",
              "peakThroughput", "minThroughput", "declaredDemand", "load", "nodeLosses", "truePower", "unmetered",
              "outages", "zones"});
  if (const auto duration = spec.find("duration")) scenario.duration = positiveDuration(*duration);
  if (const auto step = spec.find("step")) scenario.step = positiveDuration(*step);
  if (scenario.duration < scenario.step || scenario.duration / scenario.step > kMaxSteps) {
    spec.fail("the duration must be from 1 to 5 million steps");
  }
  Truth& truth = scenario.truth;
  if (const auto seed = spec.find("seed")) truth.seed = static_cast<std::uint64_t>(seed->integer());
  if (const auto noise = spec.find("noise")) truth.noise = noise->number(0, 0.9);
  if (const auto error = spec.find("powerError")) truth.powerError = error->number(0, 0.9);
  if (const auto error = spec.find("costError")) truth.costError = error->number(0, 0.9);
  if (const auto downtime = spec.find("moveDowntime")) truth.moveDowntime = downtime->duration();
  if (const auto peak = spec.find("peakThroughput")) truth.throughput = peak->positive(1e12);
  if (const auto fill = spec.find("peakFill")) scenario.peakFill = fill->positive(10);
  if (const auto least = spec.find("minThroughput")) scenario.minThroughput = least->number();
  if (const auto declared = spec.find("declaredDemand")) scenario.declaredDemand = declared->positive(1000);
  if (const auto load = spec.find("load"))
    scenario.load = readShape(load->allow({"share", "points", "sine", "spikes"}));
  for (const Field& loss : spec.itemsOf("nodeLosses")) scenario.losses.push_back(readLoss(loss, fleet));
  readPowerSupply(spec, fleet, scenario);
  return scenario;
}

}  // namespace wattshed
