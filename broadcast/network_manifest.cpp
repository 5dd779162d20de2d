#include "broadcast/network_manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/text.h"

namespace wattshed::broadcast {
namespace {

constexpr std::string_view kKind = "QueryNetwork";
// Keeps every time that is divided by a speed finite.
constexpr double kLeastSpeed = 1e-6;

double readSpeed(const Field& field) {
  field.positive();
  return field.number(kLeastSpeed);
}

Channel readChannel(const Field& field) {
  field.allow({"organization", "bytesPerSecond", "cycleSeconds", "indexEntryBytes"});
  Channel channel{.bytesPerSecond = readSpeed(field["bytesPerSecond"])};
  if (const auto organization = field.find("organization")) channel.organization = readOrganization(*organization);
  if (const auto cycle = field.find("cycleSeconds")) channel.cycleSeconds = cycle->positive();
  if (const auto entry = field.find("indexEntryBytes")) channel.indexEntryBytes = entry->number();
  return channel;
}

Source readSource(const Field& field) {
  field.allow({"name", "tuplesPerSecond", "tupleBytes"});
  return {field["name"].name(), field["tuplesPerSecond"].number(), field["tupleBytes"].number()};
}

Operator readOperator(const Field& field, std::vector<std::string>& warnings) {
  field.allow({"name", "type", "input", "cyclesPerTuple", "selectivity", "projectivity"});
  Operator op{field["name"].name(), static_cast<OperatorType>(field["type"].oneOf(kOperatorTypeNames)),
              field["input"].name(), field["cyclesPerTuple"].number()};
  if (const auto selectivity = field.find("selectivity")) op.selectivity = selectivity->number();
  if (const auto projectivity = field.find("projectivity")) op.projectivity = projectivity->number();
  const auto doubt = [&](std::string_view key, const std::string& claim) {
    warnings.push_back(locatedText(field[key].location(), claim + "; 0.3 stands for 30%"));
  };
  if (op.type == OperatorType::Select && op.selectivity > 1) doubt("selectivity", "this select adds tuples");
  if (op.type == OperatorType::Project && op.projectivity > 1) doubt("projectivity", "this project widens tuples");
  return op;
}

Client readClient(const Field& field) {
  field.allow({"name", "cyclesPerSecond", "processWatts", "tuneWatts", "wakeJoules", "queries"});
  Client client{field["name"].name(),        readSpeed(field["cyclesPerSecond"]), field["processWatts"].number(),
                field["tuneWatts"].number(), field["wakeJoules"].number(),        field["queries"].names()};
  if (client.queries.empty()) field["queries"].fail("a client needs at least one query");
  return client;
}

std::vector<Field> uniquelyNamed(std::vector<Field> items, std::set<std::string>& taken) {
  if (items.size() > kMostOfEach) items.at(kMostOfEach).fail(fmt::format("there can be at most {}", kMostOfEach));
  for (const Field& item : items) {
    const std::string name = item["name"].name();
    if (!taken.insert(name).second) item["name"].fail("duplicate: " + inQuotes(name) + " is already declared");
  }
  return items;
}

void requireStream(const Field& reference, const std::set<std::string>& streams) {
  const std::string name = reference.name();
  if (streams.contains(name)) return;
  reference.fail(fmt::format("unknown {}: {} is neither a source nor an operator{}",
                             reference.key() == "input" ? "input" : "query", inQuotes(name),
                             suggestion(name, {streams.begin(), streams.end()})));
}

/// Follows each operator's inputs up to a source.
void requirePathsToSources(const std::vector<Operator>& operators, const std::vector<Field>& fields) {
  std::map<std::string_view, std::size_t> indexOf;
  for (std::size_t i = 0; i < operators.size(); ++i) indexOf.emplace(operators[i].name, i);
  std::vector<std::size_t> depths(operators.size());
  std::vector<bool> entered(operators.size());
  for (const Operator& start : operators) {
    std::vector<std::size_t> path;
    auto above = indexOf.find(start.name);
    for (; above != indexOf.end() && !entered[above->second]; above = indexOf.find(operators[above->second].input)) {
      entered[above->second] = true;
      path.push_back(above->second);
    }
    std::size_t depth = above == indexOf.end() ? 0 : depths[above->second];
    if (above != indexOf.end() && depth == 0) {
      std::vector<std::string> ring;
      for (auto at = std::ranges::find(path, above->second); at != path.end() && ring.size() < kLongestQuery; ++at) {
        ring.push_back(operators[*at].name);
      }
      fields[path.back()]["input"].fail(
          fmt::format("the operators form a cycle: {} reads {}", joined(ring, " reads "), ring.front()));
    }
    for (; !path.empty(); path.pop_back()) {
      depths[path.back()] = ++depth;
      if (depth <= kLongestQuery) continue;
      fields[path.back()]["input"].fail(fmt::format("a query can have at most {} operators", kLongestQuery));
    }
  }
}

void warnOfUnused(const QueryNetwork& network, const std::vector<Field>& fields, std::vector<std::string>& warnings) {
  std::set<std::string_view> used;
  for (const Operator& op : network.operators) used.insert(op.input);
  for (const Client& client : network.clients) used.insert(client.queries.begin(), client.queries.end());
  std::vector<std::size_t> unused;
  for (std::size_t i = 0; i < network.operators.size(); ++i) {
    if (!used.contains(network.operators[i].name)) unused.push_back(i);
  }
  if (unused.empty()) return;
  const std::string others = unused.size() > 1 ? ", or of " + counted(unused.size() - 1, "other operator") : "";
  warnings.push_back(locatedText(
      fields[unused.front()].location(),
      fmt::format("no client asks for the result of {}{}", inQuotes(network.operators[unused.front()].name), others)));
}

}  // namespace

Organization readOrganization(const Field& name) { return static_cast<Organization>(name.oneOf(kOrganizationNames)); }

QueryNetwork readNetwork(const Field& manifest, std::vector<std::string>& warnings) {
  QueryNetwork network{readEnvelope(manifest, kKind)};
  const Field spec = manifest["spec"];
  spec.allow({"broadcast", "server", "sources", "operators", "clients"});
  network.channel = readChannel(spec["broadcast"]);
  network.serverCyclesPerSecond = readSpeed(spec["server"].allow({"cyclesPerSecond"})["cyclesPerSecond"]);

  std::set<std::string> streams;
  for (const Field& item : uniquelyNamed(spec["sources"].items(), streams)) network.sources.push_back(readSource(item));
  const std::vector<Field> operators = uniquelyNamed(spec.itemsOf("operators"), streams);
  for (const Field& item : operators) {
    network.operators.push_back(readOperator(item, warnings));
    requireStream(item["input"], streams);
  }
  requirePathsToSources(network.operators, operators);

  std::set<std::string> clients;
  for (const Field& item : uniquelyNamed(spec["clients"].items(), clients)) {
    network.clients.push_back(readClient(item));
    for (const Field& query : item["queries"].items()) requireStream(query, streams);
  }
  warnOfUnused(network, operators, warnings);
  return network;
}

Value writeNetwork(const QueryNetwork& network) {
  Value sources = Value::list();
  for (const auto& [name, tuplesPerSecond, tupleBytes] : network.sources) {
    sources.push(Value::map({{"name", name}, {"tuplesPerSecond", tuplesPerSecond}, {"tupleBytes", tupleBytes}}));
  }
  Value operators = Value::list();
  for (const Operator& op : network.operators) {
    operators.push(Value::map({{"name", op.name},
                               {"type", kOperatorTypeNames.at(static_cast<std::size_t>(op.type))},
                               {"input", op.input},
                               {"cyclesPerTuple", op.cyclesPerTuple},
                               {"selectivity", op.selectivity},
                               {"projectivity", op.projectivity}}));
  }
  Value clients = Value::list();
  for (const Client& client : network.clients) {
    clients.push(Value::map({{"name", client.name},
                             {"cyclesPerSecond", client.cyclesPerSecond},
                             {"processWatts", client.processWatts},
                             {"tuneWatts", client.tuneWatts},
                             {"wakeJoules", client.wakeJoules},
                             {"queries", client.queries}}));
  }
  const Channel& channel = network.channel;
  Value spec = Value::map({{"broadcast", Value::map({{"organization", nameOf(channel.organization)},
                                                     {"bytesPerSecond", channel.bytesPerSecond},
                                                     {"cycleSeconds", channel.cycleSeconds},
                                                     {"indexEntryBytes", channel.indexEntryBytes}})},
                           {"server", Value::map({{"cyclesPerSecond", network.serverCyclesPerSecond}})}});
  spec.set("sources", std::move(sources));
  spec.set("operators", std::move(operators));
  spec.set("clients", std::move(clients));
  return writeEnvelope(kKind, network.metadata, std::move(spec));
}

void acceptNetwork(Manifests& manifests, std::optional<QueryNetwork>& network) {
  manifests.takeQueryNetwork = [&](const Field& manifest) { network = readNetwork(manifest, manifests.warnings); };
}

}  // namespace wattshed::broadcast
