#include "model/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace wattshed {

Value Value::list() {
  Value result;
  result.kind_ = Kind::List;
  return result;
}

Value Value::map(std::initializer_list<std::pair<std::string_view, Value>> entries) {
  Value result;
  result.kind_ = Kind::Map;
  for (const auto& [name, value] : entries) result.set(name, value);
  return result;
}

void Value::set(std::string_view name, Value value) {
  if (!value.isNull()) append(std::string(name), std::move(value));
}

void Value::setIfAny(std::string_view name, Value value) {
  const bool empty = value.isScalar() ? value.kind_ == Kind::Text && value.text_.empty() : value.children_.empty();
  if (!empty) set(name, std::move(value));
}

void Value::append(std::string name, Value value) {
  value.key_ = std::move(name);
  children_.push_back(std::move(value));
}

std::string Value::text() const {
  if (!text_.empty()) return text_;
  if (kind_ == Kind::Bool) return flag() ? "true" : "false";
  return kind_ == Kind::Number ? fmt::format("{}", number_) : "";
}

const Value* Value::find(std::string_view name) const {
  if (kind_ != Kind::Map) return nullptr;
  const auto entry = std::ranges::find(children_, name, &Value::key_);
  return entry == children_.end() ? nullptr : &*entry;
}

const Value& Value::operator[](std::string_view name) const {
  static const Value null;
  const Value* entry = find(name);
  return entry != nullptr ? *entry : null;
}

double rounded(double number, int decimals) {
  const double scale = std::pow(10.0, decimals);
  return std::round(number * scale) / scale + 0.0;  // Adding zero turns -0 into 0.
}

std::optional<double> rounded(std::optional<double> number, int decimals) {
  return number ? std::optional(rounded(*number, decimals)) : std::nullopt;
}

}  // namespace wattshed
