// When to place again and what to publish. It reads no clock and does no I/O, so a day of control runs in a test in a
// second or two. It is level-triggered: every need is worked out from the snapshot, so a missed event loses nothing.
#pragma once

#include <string>
#include <vector>

#include "controller/rollout.h"

namespace wattshed {

struct Round {
  Memory memory{};
  /// To be stored in this order. If one cannot be, the rest must not be.
  std::vector<Publication> publications{};
  /// Decisions that publish nothing.
  std::vector<Decision> notes{};
  /// Whether a strategy was run.
  bool planned = false;
};

Round decide(const Snapshot& snapshot, Memory memory, const ControlSettings& settings, Now now);

/// Queues exactly the proposal's steps for the next round. Returns the reason instead if it is out of date.
std::optional<std::string> acceptProposal(const std::string& id, const Snapshot& snapshot, Memory& memory,
                                          const ControlSettings& settings, Now now);

}  // namespace wattshed
