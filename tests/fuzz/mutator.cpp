// Most changes to bytes only break the syntax. So every other one swaps a whole word, which reaches what reads the
// fields.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t most, unsigned seed) {
  constexpr std::array kEdges{"0",   "-1",   "1",     "2",          "0.5",    "1e-9", "1e-320",  "1e6",
                              "1e9", "1e19", "1e308", "2147483648", "NaN",    "null", "true",    "[]",
                              "{}",  "\"\"", "1m",    "9Ei",        "1e300h", "0s",   "\xC3\xBC"};
  std::mt19937 dice(seed);
  if (size == 0 || dice() % 2 == 0) return LLVMFuzzerMutate(bytes, size, most);
  std::string text(bytes, bytes + size);
  const auto anyWord = [&] {
    constexpr std::string_view kBreaks = " \n,:=[]{}\"";
    const std::size_t start = text.find_last_of(kBreaks, dice() % size) + 1;
    return std::pair(start, std::min(text.find_first_of(kBreaks, start), size) - start);
  };
  const auto [from, count] = anyWord();
  const std::string word = dice() % 3 == 0 ? text.substr(from, count) : kEdges.at(dice() % kEdges.size());
  const auto [start, length] = anyWord();
  text.replace(start, length, word);
  return text.copy(reinterpret_cast<char*>(bytes), most);
}
// NOLINTEND(readability-identifier-naming)
