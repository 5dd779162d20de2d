#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/command.h"
#include "model/placement.h"

namespace wattshed {

enum class Format : std::uint8_t { Table, Json, Yaml };

Flag outputFlag();
Format outputFormat(const Arguments& arguments);
/// Precondition: the format is not Table.
void printDocument(const Value& document, Format format);

/// Columns padded with spaces, as kubectl prints them.
class Table {
 public:
  explicit Table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

  /// An empty cell is shown as "-".
  void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  void print() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

/// Without control characters: text from a server must not be able to drive the terminal.
std::string printable(std::string text);

/// "nano1 x6, rpi2"
std::string nodesWithCounts(const Assignments& assignments);

/// 0.25 as "25%".
std::string percent(double share);
/// Against a baseline, as "-10.5%"; empty if the baseline is 0.
std::string percentChange(double value, double baseline);

}  // namespace wattshed
