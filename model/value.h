#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace wattshed {

/// One node of a YAML or JSON document. Maps keep their order, and parsed values keep their line.
class Value {
 public:
  enum class Kind : std::uint8_t { Null, Bool, Number, Text, List, Map };

  Value() = default;
  Value(std::string text) : kind_(Kind::Text), text_(std::move(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  template <std::same_as<bool> T>
  Value(T flag) : kind_(Kind::Bool), number_(flag ? 1 : 0) {}
  template <typename T>
    requires(std::is_arithmetic_v<T> && !std::same_as<T, bool>)
  Value(T number) : kind_(Kind::Number), number_(static_cast<double>(number)) {}
  template <typename T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}
  template <typename T>
  Value(const std::vector<T>& items) : kind_(Kind::List), children_(items.begin(), items.end()) {}
  template <typename T>
  Value(const std::map<std::string, T>& entries) : kind_(Kind::Map) {
    for (const auto& [name, value] : entries) set(name, value);
  }

  static Value list();
  static Value map(std::initializer_list<std::pair<std::string_view, Value>> entries = {});

  /// Appends to a list.
  void push(Value item) { children_.push_back(std::move(item)); }
  /// Appends a new key to a map. Null is left out: what is unknown is absent.
  void set(std::string_view name, Value value);
  /// As `set`, but empty text, lists and maps are left out too.
  void setIfAny(std::string_view name, Value value);
  /// Appends a new key to a map, whatever its value.
  void append(std::string name, Value value);

  Kind kind() const { return kind_; }
  bool isNull() const { return kind_ == Kind::Null; }
  bool isScalar() const { return kind_ != Kind::List && kind_ != Kind::Map; }
  bool flag() const { return number_ != 0; }
  double number() const { return number_; }
  /// A scalar as it was written, so that a name such as `007` stays itself.
  std::string text() const;
  /// Items of a list, or entries of a map with their `key()`.
  const std::vector<Value>& children() const { return children_; }
  const std::string& key() const { return key_; }
  const Value* find(std::string_view name) const;
  /// The entry, or null.
  const Value& operator[](std::string_view name) const;

  int line() const { return line_; }
  void setLine(int number) { line_ = number; }
  void setSpelling(std::string spelling) { text_ = std::move(spelling); }

 private:
  Kind kind_ = Kind::Null;
  int line_ = 0;
  double number_ = 0;
  std::string key_;
  std::string text_;
  std::vector<Value> children_;
};

/// For output: drops digits that are only floating-point noise.
double rounded(double number, int decimals = 4);
std::optional<double> rounded(std::optional<double> number, int decimals = 4);

}  // namespace wattshed
