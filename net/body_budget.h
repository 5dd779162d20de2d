#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace wattshed {

/// What the bodies of all requests in hand may take together, beyond the first kFreeBodyBytes of each. So large uploads
/// cannot exhaust memory, nor crowd out an adapter's report.
constexpr std::size_t kMaxHeldBodyBytes = std::size_t{64} << 20U;
constexpr std::size_t kFreeBodyBytes = std::size_t{64} << 10U;

/// Collects one body, and counts it in `held` for as long as it lives.
class CountedBody {
 public:
  explicit CountedBody(std::atomic<std::size_t>& held) : held_(held) {}
  ~CountedBody() { held_ -= counted_; }
  CountedBody(const CountedBody&) = delete;
  CountedBody& operator=(const CountedBody&) = delete;

  /// Once there is no room, this and all further parts are dropped.
  void append(std::string_view part) {
    if (refused_) return;
    if (bytes_.size() + part.size() > kFreeBodyBytes) {
      counted_ += part.size();
      refused_ = (held_ += part.size()) > kMaxHeldBodyBytes;
    }
    if (!refused_) {
      bytes_ += part;
      return;
    }
    held_ -= std::exchange(counted_, 0);
    std::string().swap(bytes_);
  }
  bool refused() const { return refused_; }
  std::string take() { return std::move(bytes_); }

 private:
  std::atomic<std::size_t>& held_;
  std::size_t counted_ = 0;
  std::string bytes_;
  bool refused_ = false;
};

}  // namespace wattshed
