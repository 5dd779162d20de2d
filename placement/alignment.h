#pragma once

#include "placement/problem.h"

namespace wattshed {

/// Renumbers interchangeable tasks so that as many as possible stay on their current node. Costs do not change.
void alignWithCurrent(const Problem::Job& job, Layout& layout);

}  // namespace wattshed
