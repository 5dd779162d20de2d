#include "controller/loop.h"

#include <cmath>

#include "controller/log.h"

namespace wattshed {
namespace {

/// Logs a source when it starts to fail, and when it stops.
void logHealth(const Readings& readings, std::set<std::string>& failing) {
  // Blindness is logged as a decision; one line for each query would only repeat it.
  if (!readings.blindBecause.empty()) return;
  for (const SourceHealth& source : readings.sources) {
    const Value fields = Value::map({{"collector", source.collector},
                                     {"source", source.name},
                                     {"error", source.error.empty() ? Value() : source.error}});
    if (source.error.empty() && failing.erase(source.name) > 0) {
      logEvent(LogLevel::Info, "a source answers again", fields);
    }
    if (!source.error.empty() && failing.insert(source.name).second) {
      logEvent(LogLevel::Warning, "a source fails", fields);
    }
  }
}

void logClockJump(const Now& before, const Now& now) {
  constexpr double kLeastJumpSeconds = 10;
  const double jump = now.unixSeconds - before.unixSeconds - (now.at - before.at).count();
  if (std::abs(jump) < kLeastJumpSeconds) return;
  logEvent(LogLevel::Warning,
           "the clock jumped; placements and timers hold, but freeze windows and move counts follow it",
           Value::map({{"seconds", rounded(jump, 0)}}));
}

}  // namespace

ControlLoop::ControlLoop(Controller& controller, TelemetryConfig telemetry, Seconds interval)
    : controller_(controller),
      telemetry_(telemetry.any() ? std::make_unique<Telemetry>(std::move(telemetry)) : nullptr),
      interval_(interval),
      collected_(!telemetry_) {}

ControlLoop::~ControlLoop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  if (telemetry_) telemetry_->cancel();
  for (std::thread* thread : {&collector_, &decider_}) {
    if (thread->joinable()) thread->join();
  }
}

void ControlLoop::start() {
  if (telemetry_) collector_ = std::thread(&ControlLoop::collect, this);
  decider_ = std::thread(&ControlLoop::decide, this);
}

void ControlLoop::wake(Seconds patience) {
  std::unique_lock lock(mutex_);
  const std::uint64_t ticket = ++asked_;
  changed_.notify_all();
  if (patience.count() > 0) changed_.wait_for(lock, patience, [&] { return answered_ >= ticket || stopping_; });
}

void ControlLoop::collect() {
  std::set<std::string> failing;
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    lock.unlock();
    const Instant next = Now::real().at + interval_;
    const std::shared_ptr<const Catalog> catalog = controller_.registry().catalog();
    std::vector<const StreamJob*> jobs;
    jobs.reserve(catalog->jobs.size());
    for (const auto& record : catalog->jobs) jobs.push_back(&record->job);
    Readings readings = telemetry_->collect(catalog->inventory->pool.fleet, jobs);
    lock.lock();
    // A round that was cut short looks like a dead fleet.
    if (stopping_) break;
    logHealth(readings, failing);
    controller_.observe(std::move(readings));
    collected_ = true;
    ++asked_;
    changed_.notify_all();
    changed_.wait_until(lock, next, [&] { return stopping_; });
  }
}

void ControlLoop::decide() {
  std::string lastError;
  Now last = Now::real();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return collected_ || stopping_; });
  while (!stopping_) {
    const std::uint64_t ticket = asked_;
    lock.unlock();
    const Now now = Now::real();
    logClockJump(std::exchange(last, now), now);
    try {
      controller_.runRound(now);
      lastError.clear();
    } catch (const std::exception& error) {
      if (std::exchange(lastError, error.what()) != error.what()) {
        logEvent(LogLevel::Error, "a round failed; placements hold", Value::map({{"error", lastError}}));
      }
    }
    lock.lock();
    answered_ = ticket;
    changed_.notify_all();
    changed_.wait_until(lock, now.at + interval_, [&] { return asked_ > answered_ || stopping_; });
  }
}

}  // namespace wattshed
