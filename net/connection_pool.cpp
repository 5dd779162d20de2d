#include "net/connection_pool.h"

#include <chrono>
#include <system_error>

namespace wattshed {

bool ConnectionPool::run(std::function<void()> connection) {
  const std::scoped_lock lock(mutex_);
  if (draining_ || waiting_.size() >= maxThreads_) return false;
  for (std::thread& thread : ended_) thread.join();
  ended_.clear();
  if (busy_ + waiting_.size() >= threads_.size() && threads_.size() < maxThreads_) {
    const auto slot = threads_.emplace(threads_.end());
    try {
      *slot = std::thread(&ConnectionPool::work, this, slot);
    } catch (const std::system_error&) {
      // The system's limit on threads is lower than ours: the connection waits for one that exists.
      threads_.erase(slot);
      if (threads_.empty()) return false;
    }
  }
  waiting_.push_back(std::move(connection));
  changed_.notify_one();
  return true;
}

void ConnectionPool::work(std::list<std::thread>::iterator self) {
  std::unique_lock lock(mutex_);
  while (changed_.wait_for(lock, std::chrono::seconds(30), [&] { return draining_ || !waiting_.empty(); }) &&
         !waiting_.empty()) {
    const std::function<void()> connection = std::move(waiting_.front());
    waiting_.pop_front();
    ++busy_;
    lock.unlock();
    connection();
    lock.lock();
    --busy_;
  }
  ended_.splice(ended_.end(), threads_, self);
  if (draining_) changed_.notify_all();
}

void ConnectionPool::drain() {
  std::unique_lock lock(mutex_);
  draining_ = true;
  changed_.notify_all();
  changed_.wait(lock, [&] { return threads_.empty(); });
  for (std::thread& thread : ended_) thread.join();
  ended_.clear();
}

bool ConnectionPool::underPressure() const {
  const std::scoped_lock lock(mutex_);
  return busy_ * 4 >= maxThreads_ * 3;
}

}  // namespace wattshed
