#pragma once

#include "controller/agenda.h"

namespace wattshed {

/// Places jobs that have no valid placement: those on dead or drained nodes, then changed ones, then new ones. One that
/// does not fit keeps what it has, and holds up no other.
void planRepairs(Agenda& agenda);

/// Whether this need failed before, and neither the job, its load nor the fleet has changed since.
bool failedBefore(Agenda& agenda, std::size_t job, Trigger trigger);
/// Remembers that the need cannot be met, and says so once.
void giveUp(Agenda& agenda, std::size_t job, Action action, const Cause& cause, const std::string& verdict);

}  // namespace wattshed
