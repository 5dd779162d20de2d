#pragma once

#include <prometheus/metric_family.h>

#include <vector>

#include "controller/controller.h"

namespace wattshed {

/// Made afresh from a view, so that a node or job that is gone leaves no series, and what is unknown has none.
std::vector<prometheus::MetricFamily> gaugesOf(const View& view, const ControlSettings& settings);

}  // namespace wattshed
