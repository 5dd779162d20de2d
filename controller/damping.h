// The rules that keep a job where it is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "controller/memory.h"
#include "controller/snapshot.h"

namespace wattshed {

/// From the least to the most urgent. Each is held back by fewer rules than the one before.
enum class Urgency : std::uint8_t {
  Saving,
  /// Throughput is at stake.
  Relief,
  /// A person or an engine asked for it.
  Ordered,
  Evacuation,
};

/// Why the job may not move now, if there is a reason.
std::optional<std::string> holdReason(const JobView& job, const JobMemory& memory, Urgency urgency, Now now);

/// Whether this loads a node as heavily as a move did that had to be undone, at much the same input.
bool repeatsSetback(const JobView& job, const Assignments& candidate, Now now);

/// What a saving's hurdle is multiplied by. It grows with each move of the last day. It is higher still for a routine
/// review, since of many searches on the same figures one is bound to be lucky. Neither holds in a job's first
/// hour, while its demand and its nodes' curves are being learned, nor in calibration.
double reluctance(const JobView& job, const JobMemory& memory, Trigger trigger, Now now);

/// How long the job must be healthy to leave performance mode: twice as long after each relapse.
Seconds recoveryWindow(const JobView& job);

/// The job's history once the step is published over `current`.
MoveHistory historyAfter(const JobView& job, const Placement& current, const Step& step, Now now);

}  // namespace wattshed
