// Chance, and the curves of a schedule, from basic arithmetic alone: libm and <random> differ between machines, and
// a search with a work limit must not.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace wattshed::optimize {

/// Exact at powers of two, and straight between them. Precondition: `value` > 0.
inline double roughLog2(double value) {
  return static_cast<double>(std::bit_cast<std::int64_t>(value)) * 0x1p-52 - 1023;
}
/// The inverse of `roughLog2`.
inline double roughExp2(double power) {
  return std::bit_cast<double>(static_cast<std::int64_t>((power + 1023) * 0x1p52));
}
/// From `first` at 0 to `last` at 1, by roughly equal factors. Precondition: both are positive.
inline double geometric(double first, double last, double share) {
  return roughExp2(roughLog2(first) + share * (roughLog2(last) - roughLog2(first)));
}

/// SplitMix64.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
  }
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(((next() >> 32U) * limit) >> 32U); }
  bool oneIn(std::size_t times) { return below(times) == 0; }
  /// Over 0, up to 1.
  double unit() { return static_cast<double>(static_cast<std::int64_t>(next() >> 11U) + 1) * 0x1p-53; }
  /// Every order of magnitude between the two is about as likely.
  double magnitude(double least, double most) { return geometric(least, most, unit()); }
  /// Roughly exponential, with a mean of 1.
  double exponential() { return -0.67 * roughLog2(unit()); }
  template <typename T>
  T among(const std::vector<T>& items) {
    return items[below(items.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace wattshed::optimize
