#pragma once

#include <string_view>

namespace wattshed {

/// The whole console, as one file.
struct ConsolePage {
  std::string_view html;
  std::string_view gzipped;
  /// Allows its own script and style, by their hashes, and nothing else.
  std::string_view securityPolicy;
  std::string_view tag;
};

/// build.mjs writes the definition.
ConsolePage consolePage();

}  // namespace wattshed
