#include "model/metadata.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace wattshed {
namespace {

std::string kubernetesName(const Field& field) {
  std::string name = field.text();
  if (!isKubernetesName(name)) {
    field.fail(fmt::format("{} is not a valid name: {}", inQuotes(name), kKubernetesNameRule));
  }
  return name;
}

}  // namespace

bool isKubernetesName(std::string_view name) {
  const auto alphanumeric = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
  };
  if (name.empty() || name.size() > 253 || !alphanumeric(name.front()) || !alphanumeric(name.back())) return false;
  for (std::size_t i = 1; i + 1 < name.size(); ++i) {
    const bool separatesLabels = name[i] == '.' && alphanumeric(name[i - 1]) && alphanumeric(name[i + 1]);
    if (!alphanumeric(name[i]) && name[i] != '-' && !separatesLabels) return false;
  }
  return true;
}

Metadata readEnvelope(const Field& manifest, std::string_view kind) {
  manifest.allow({"apiVersion", "kind", "metadata", "spec", "status"});
  if (const Field version = manifest["apiVersion"]; version.text() != kApiVersion) {
    version.fail(fmt::format("expected {}, found {}", kApiVersion, inQuotes(version.text())));
  }
  if (const Field given = manifest["kind"]; given.text() != kind) {
    given.fail(fmt::format("expected {}, found {}", kind, inQuotes(given.text())));
  }
  const Field field = manifest["metadata"];
  field.allow({"name", "namespace", "labels", "annotations", "uid", "resourceVersion", "generation", "generateName",
               "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "finalizers", "managedFields",
               "ownerReferences", "selfLink"});
  Metadata metadata{.name = kubernetesName(field["name"])};
  if (const auto space = field.find("namespace")) metadata.namespaceName = kubernetesName(*space);
  if (const auto labels = field.find("labels")) metadata.labels = labels->labels();
  if (const auto annotations = field.find("annotations")) metadata.annotations = annotations->labels();
  return metadata;
}

Value writeEnvelope(std::string_view kind, const Metadata& metadata, Value spec) {
  Value fields = Value::map({{"name", metadata.name}});
  fields.setIfAny("namespace", metadata.namespaceName);
  fields.setIfAny("labels", metadata.labels);
  fields.setIfAny("annotations", metadata.annotations);
  Value manifest = Value::map({{"apiVersion", kApiVersion}, {"kind", kind}, {"metadata", fields}});
  manifest.set("spec", std::move(spec));
  return manifest;
}

}  // namespace wattshed
