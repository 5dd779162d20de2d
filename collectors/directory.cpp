#include "collectors/directory.h"

#include <algorithm>

#include "model/text.h"

namespace wattshed {
namespace {

const std::string* firstLabel(const Labels& labels, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (const auto found = labels.find(name); found != labels.end()) return &found->second;
  }
  return nullptr;
}

}  // namespace

Directory::Directory(const MatchConfig& match, const Fleet& fleet, const std::vector<const StreamJob*>& jobs)
    : match_(match) {
  for (const std::string& name : fleet.places()) places_[name] = name;
  for (const StreamJob* each : jobs) {
    jobs_.emplace(each->metadata.name, each);
    if (!each->spec.nameInEngine.empty() && each->spec.nameInEngine != each->metadata.name) {
      jobs_.emplace(each->spec.nameInEngine, each);
    }
    for (const Operator& op : each->spec.operators) {
      if (!op.origin.empty()) places_[op.origin] = op.origin;
    }
  }
  for (const Node& node : fleet.nodes) {
    nodes_.insert(node.name);
    for (const std::string& alias : node.aliases) places_.emplace(alias, node.name);
  }
  for (const auto& [alias, name] : match.aliases) {
    if (places_.contains(name)) places_[alias] = places_.at(name);
  }
  // Host names know no letter case.
  for (const auto& [spelling, name] : std::map(places_)) places_.emplace(lowerCase(spelling), name);
}

std::optional<std::string> Directory::place(const Labels& labels, const char* given,
                                            const std::vector<std::string>& names) const {
  const auto lookUp = [&](const std::string& text) {
    auto found = places_.find(text);
    if (found == places_.end()) found = places_.find(lowerCase(hostOf(text)));
    return found == places_.end() ? std::nullopt : std::optional(found->second);
  };
  if (const auto label = labels.find(given); label != labels.end()) return lookUp(label->second);
  for (const std::string& name : names) {
    const auto label = labels.find(name);
    if (auto found = label == labels.end() ? std::nullopt : lookUp(label->second)) return found;
  }
  return std::nullopt;
}

const StreamJob* Directory::job(const Labels& labels) const {
  const std::string* name = firstLabel(labels, match_.job);
  if (name == nullptr) return nullptr;
  const std::string* space = firstLabel(labels, match_.jobNamespace);
  const auto [first, last] = jobs_.equal_range(*name);
  if (space == nullptr && std::distance(first, last) == 1) return first->second;
  const std::string_view wanted = space != nullptr ? *space : kDefaultNamespace;
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return entry.second->namespaceName() == wanted; });
  return found == last ? nullptr : found->second;
}

std::optional<Directory::Key> Directory::find(Subject subject, const Labels& labels) const {
  if (subject == Subject::Node) {
    const auto node = place(labels, kGivenNodeLabel, match_.node);
    return node && nodes_.contains(*node) ? std::optional(Key{*node, ""}) : std::nullopt;
  }
  if (subject == Subject::Link) {
    const auto from = place(labels, kGivenFromLabel, match_.from);
    const auto to = place(labels, kGivenToLabel, match_.to);
    return from && to ? std::optional(Key{*from, *to}) : std::nullopt;
  }
  const StreamJob* found = job(labels);
  if (found == nullptr) return std::nullopt;
  if (subject == Subject::Job) return Key{found->id(), ""};
  const std::string* op = firstLabel(labels, match_.op);
  const auto& operators = found->spec.operators;
  if (op == nullptr || std::ranges::find(operators, *op, &Operator::name) == operators.end()) return std::nullopt;
  return Key{found->id(), *op};
}

std::string Directory::describe(Subject subject, const Labels& labels) const {
  const auto shown = [&](const char* given, const std::vector<std::string>& names) {
    if (labels.contains(given)) return inQuotes(labels.at(given));
    const auto name = std::ranges::find_if(names, [&](const std::string& each) { return labels.contains(each); });
    return name == names.end() ? "no label " + joined(names, " or ") : *name + "=" + inQuotes(labels.at(*name));
  };
  if (subject == Subject::Node) return shown(kGivenNodeLabel, match_.node);
  if (subject == Subject::Link) return shown(kGivenFromLabel, match_.from) + ", " + shown(kGivenToLabel, match_.to);
  return shown("", match_.job) + (subject == Subject::Operator ? ", " + shown("", match_.op) : "");
}

}  // namespace wattshed
