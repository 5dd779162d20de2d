#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "collectors/telemetry.h"
#include "controller/controller.h"

namespace wattshed {

/// Runs a Controller in real time: one thread collects, so that a slow Prometheus delays nothing, and one decides.
class ControlLoop {
 public:
  ControlLoop(Controller& controller, TelemetryConfig telemetry, Seconds interval);
  /// Lets the round in hand finish.
  ~ControlLoop();
  ControlLoop(const ControlLoop&) = delete;
  ControlLoop& operator=(const ControlLoop&) = delete;

  void start();
  /// Asks for a round now, and waits up to `patience` for it to end.
  void wake(Seconds patience = {});

 private:
  void collect();
  void decide();

  Controller& controller_;
  std::unique_ptr<Telemetry> telemetry_;
  const Seconds interval_;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopping_ = false;
  /// The first placement waits for the first readings, or it would have to be made again at once.
  bool collected_;
  std::uint64_t asked_ = 1;
  std::uint64_t answered_ = 0;
  std::thread collector_;
  std::thread decider_;
};

}  // namespace wattshed
