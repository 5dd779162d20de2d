// Plans on request must leave the control loop its share of the machine.
#pragma once

#include "api/route.h"
#include "placement/strategy.h"

namespace wattshed {

/// Held while a plan is made. Throws a Refusal if too many are.
class PlanSlot {
 public:
  explicit PlanSlot(std::atomic<int>& running);
  ~PlanSlot() { --running_; }
  PlanSlot(const PlanSlot&) = delete;
  PlanSlot& operator=(const PlanSlot&) = delete;

 private:
  std::atomic<int>& running_;
};

/// One thread, and the call's `seed` and `budget`.
SearchOptions effortOf(const Call& call);

}  // namespace wattshed
