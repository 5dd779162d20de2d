// What all manifests share: apiVersion, kind and metadata.
#pragma once

#include <string>
#include <string_view>

#include "model/field.h"

namespace wattshed {

constexpr std::string_view kApiVersion = "wattshed.dev/v1alpha1";
constexpr std::string_view kDefaultNamespace = "default";

struct Metadata {
  std::string name{};
  /// Empty where the manifest names none.
  std::string namespaceName{};
  Labels labels{};
  Labels annotations{};

  bool operator==(const Metadata&) const = default;
};

/// Whether Kubernetes accepts this as an object's name.
bool isKubernetesName(std::string_view name);
constexpr std::string_view kKubernetesNameRule =
    "use up to 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end";

/// Validates everything but `spec`, for a manifest that must be of this kind.
Metadata readEnvelope(const Field& manifest, std::string_view kind);
Value writeEnvelope(std::string_view kind, const Metadata& metadata, Value spec);

}  // namespace wattshed
