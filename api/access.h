#pragma once

#include <map>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "api/route.h"

namespace wattshed {

/// Who may do what. Thread-safe; copies share their tokens.
class Access {
 public:
  /// `loopbackOnly`: the server cannot be reached from other machines.
  explicit Access(bool loopbackOnly) : loopbackOnly_(loopbackOnly) {}

  /// Replaces those with this permission. One token a line; empty lines and `#` comments are skipped. Returns how many
  /// there are. Throws InputError for a bad line, and then changes nothing.
  std::size_t setTokens(std::string_view text, const std::string& file, Permission permission);
  /// True from the first `setTokens` on, so that taking every token away opens nothing.
  bool needsToken() const;

  /// The refusal, if the request may not go on.
  std::optional<Response> screen(const Request& request, Permission needed) const;

 private:
  std::optional<Response> screenWithoutTokens(const Request& request) const;

  struct Grants {
    std::shared_mutex mutex;
    /// Digests, so that comparing takes the same time whatever a token's length.
    std::map<Permission, std::vector<std::string>> digests;
  };

  std::shared_ptr<Grants> grants_ = std::make_shared<Grants>();
  bool loopbackOnly_;
};

}  // namespace wattshed
