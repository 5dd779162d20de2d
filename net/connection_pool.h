#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace wattshed {

/// Runs each connection on a thread, starting threads as needed up to a cap and ending those that stay idle. The
/// library's own pool can leave a connection queued behind an idle one while it is still under its cap. Thread-safe.
class ConnectionPool {
 public:
  explicit ConnectionPool(std::size_t maxThreads) : maxThreads_(maxThreads) {}
  ~ConnectionPool() { drain(); }
  ConnectionPool(const ConnectionPool&) = delete;
  ConnectionPool& operator=(const ConnectionPool&) = delete;

  /// False if as many connections wait as there are threads.
  bool run(std::function<void()> connection);
  /// Returns when every connection has ended. No more are taken.
  void drain();
  /// Whether connections should now be closed after each answer.
  bool underPressure() const;

 private:
  void work(std::list<std::thread>::iterator self);

  const std::size_t maxThreads_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> waiting_;
  std::list<std::thread> threads_;
  std::list<std::thread> ended_;
  std::size_t busy_ = 0;
  bool draining_ = false;
};

}  // namespace wattshed
