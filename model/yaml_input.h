#pragma once

#include <algorithm>
#include <streambuf>
#include <string>
#include <string_view>

#include "model/input_error.h"

namespace wattshed {

/// Hands text to yaml-cpp in pieces. Where a key may start, its scanner reads to the end of the brackets before it
/// reports anything, and keeps some 240 bytes for each token; so our limits alone would come too late.
class YamlInput final : public std::streambuf {
 public:
  YamlInput(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {}

  /// The parser has reported something at this line, and so holds nothing back from before it.
  void caughtUp(int line) {
    marks_ = 0;
    line_ = line;
  }

 private:
  static constexpr std::size_t kPiece = 4096;
  static constexpr std::ptrdiff_t kMostMarksAhead = 1'000'000;

  int_type underflow() override {
    if (text_.empty()) return traits_type::eof();
    piece_ = text_.substr(0, kPiece);
    text_.remove_prefix(piece_.size());
    // No token comes without one of these.
    marks_ += std::ranges::count_if(
        piece_, [](char byte) { return std::string_view("[{,:?&*!'\"\n").find(byte) != std::string_view::npos; });
    if (marks_ > kMostMarksAhead) {
      throw InputError({file_, line_},
                       "too much stands within one pair of brackets; write it in block style, or as JSON");
    }
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return traits_type::to_int_type(piece_.front());
  }

  std::string_view text_;
  std::string file_;
  std::string piece_;
  std::ptrdiff_t marks_ = 0;
  int line_ = 1;
};

}  // namespace wattshed
