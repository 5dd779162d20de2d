#pragma once

#include <csignal>
#include <ctime>

#include "model/units.h"

namespace wattshed {

/// SIGINT and SIGTERM, as something to wait for. Make it before any thread, which then inherits the blocked signals.
class StopSignal {
 public:
  StopSignal() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  /// Whether one has come, by the end of this wait.
  bool waitFor(Seconds time) {
    const auto nanoseconds = std::chrono::duration_cast<std::chrono::nanoseconds>(time).count();
    const timespec timeout{static_cast<time_t>(nanoseconds / 1'000'000'000),
                           static_cast<long>(nanoseconds % 1'000'000'000)};
    came_ = came_ || sigtimedwait(&signals_, nullptr, &timeout) > 0;
    return came_;
  }

  void wait() {
    while (!waitFor(Seconds(3600))) {
    }
  }

 private:
  sigset_t signals_{};
  bool came_ = false;
};

}  // namespace wattshed
