#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct sqlite3;

namespace wattshed {

/// One SQLite connection. Every failure is a StoreError that names the file.
class Database {
 public:
  using Parameter = std::variant<std::int64_t, std::string_view>;
  using Rows = std::vector<std::vector<std::string>>;

  explicit Database(std::string path);

  /// Runs one statement, and returns its rows as text.
  Rows run(const std::string& sql, std::initializer_list<Parameter> parameters = {});
  /// The first column of the first row.
  std::int64_t integer(const std::string& sql);
  void transaction(const std::function<void()>& work);
  const std::string& path() const { return path_; }

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace wattshed
