#pragma once

#include <stdexcept>
#include <string>

namespace wattshed {

/// Where something stands in a user's input. Any part may be absent (empty, or line 0).
struct Location {
  std::string file{};
  int line = 0;
  std::string field{};
};

/// "file:line: field: text"
std::string locatedText(const Location& where, const std::string& text);

/// Input that the user must correct: exit status 2, or a 4xx.
class InputError : public std::runtime_error {
 public:
  InputError(Location where, std::string cause);
  explicit InputError(std::string cause);

  const Location& where() const { return where_; }
  const std::string& cause() const { return cause_; }

 private:
  Location where_;
  std::string cause_;
};

}  // namespace wattshed
