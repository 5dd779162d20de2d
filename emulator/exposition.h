// The emulated world as exporters would show it, in Prometheus's text format.
#pragma once

#include <string>

#include "emulator/world.h"

namespace wattshed {

/// As node_exporter, on a board with a power sensor.
std::string nodeExposition(World& world, const EmulatedNode& node);
/// As blackbox_exporter's ICMP probe.
std::string probeExposition(World& world, const std::string& source, const std::string& target);
/// The `stream_*` series that the default queries read, for all jobs that run.
std::string jobsExposition(const World& world);

}  // namespace wattshed
