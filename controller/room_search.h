#pragma once

#include <functional>

#include "controller/agenda.h"

namespace wattshed {

/// A job that has to go somewhere else.
struct Need {
  Mover mover{};
  Cause cause{};
  Urgency urgency = Urgency::Relief;
  bool repairOnly = false;
  /// Whether the board after the move is good enough. Any valid one is, if this is empty.
  std::function<bool(const Board&)> satisfiedBy{};
};

struct Room {
  /// In order. Empty if none was found.
  std::vector<Step> steps{};
  /// Whether the job's tasks got, or could have got, all the room that was asked for.
  bool full = false;
  /// From the least demanding search that failed.
  std::optional<Obstacle> obstacle{};
};

/// Looks for a place with less and less room to spare: first for the job alone, then by moving others that are free to
/// move as well.
Room findRoom(Agenda& agenda, const Need& need);

}  // namespace wattshed
