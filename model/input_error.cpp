#include "model/input_error.h"

#include <utility>

namespace wattshed {

std::string locatedText(const Location& where, const std::string& text) {
  std::string prefix = where.file;
  if (where.line > 0) prefix += (prefix.empty() ? "line " : ":") + std::to_string(where.line);
  if (!prefix.empty()) prefix += ": ";
  if (!where.field.empty()) prefix += where.field + ": ";
  return prefix + text;
}

InputError::InputError(Location where, std::string cause)
    : std::runtime_error(locatedText(where, cause)), where_(std::move(where)), cause_(std::move(cause)) {}

InputError::InputError(std::string cause) : InputError({}, std::move(cause)) {}

}  // namespace wattshed
