#pragma once

#include "controller/agenda.h"

namespace wattshed {

/// Looks for better placements for the jobs that are due a review, and takes only moves that pay for themselves. A job
/// that is held back stays due.
void planSavings(Agenda& agenda);

}  // namespace wattshed
