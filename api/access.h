#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/route.h"

namespace wattshed {

/// Who may do what.
class Access {
 public:
  /// `loopbackOnly`: the server cannot be reached from other machines.
  explicit Access(bool loopbackOnly) : loopbackOnly_(loopbackOnly) {}

  /// One token a line; empty lines and `#` comments are skipped. Throws InputError if there is none.
  void addTokens(std::string_view text, const std::string& file, Permission permission);
  bool hasTokens() const { return !grants_.empty(); }

  /// The refusal, if the request may not go on.
  std::optional<Response> screen(const Request& request, Permission needed) const;

 private:
  std::optional<Response> screenWithoutTokens(const Request& request) const;

  /// Digests, so that comparing takes the same time whatever a token's length.
  std::vector<std::pair<std::string, Permission>> grants_;
  bool loopbackOnly_;
};

}  // namespace wattshed
