#include "collectors/interpret.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace wattshed {
namespace {

struct Combined {
  std::optional<Reading> reading{};
  std::string absurd{};
  std::string stale{};
};

using Table = std::map<std::pair<Signal, Directory::Key>, Combined>;

void combine(Combined& into, const Sample& sample, Seconds maxAge, Instant now) {
  const SignalInfo& info = infoOf(sample.signal);
  if (now - sample.takenAt > maxAge) {
    into.stale = fmt::format("stale: older than {}", formatDuration(maxAge));
  } else if (std::isnan(sample.value)) {
    into.absurd = "not a number";
  } else if (sample.value < info.least || sample.value > info.most) {
    into.absurd = fmt::format("absurd: {:g} is outside {:g} to {:g}", sample.value, info.least, info.most);
  } else if (!into.reading) {
    into.reading = Reading{sample.value, std::string(sample.source), sample.takenAt};
  } else if (into.reading->source == sample.source) {  // Two collectors that see one job must not double it.
    double& value = into.reading->value;
    const bool adds =
        (info.subject == Subject::Job || info.subject == Subject::Operator) && sample.signal != Signal::Backpressure;
    const bool mustAllHold = sample.signal == Signal::PowerAvailable;
    const double extreme = mustAllHold ? std::min(value, sample.value) : std::max(value, sample.value);
    value = adds ? value + sample.value : extreme;
    into.reading->takenAt = std::min(into.reading->takenAt, sample.takenAt);
  }
}

bool saysNo(const Table& table, Signal signal, const Directory::Key& key) {
  const auto found = table.find({signal, key});
  return found != table.end() && found->second.reading && found->second.reading->value == 0;
}

/// Why the reading cannot be used, or nothing.
std::string objectionTo(const Table& table, Signal signal, const Directory::Key& key, const Combined& combined) {
  if (!combined.absurd.empty()) return combined.absurd;
  if (!combined.reading) return combined.stale;
  if (signal == Signal::Power && saysNo(table, Signal::PowerAvailable, key)) {
    return "the meter is offline, and repeats its last value";
  }
  return "";
}

void record(Readings& out, const Table& table, Signal signal, const Directory::Key& key, Reading reading) {
  const auto& [first, second] = key;
  const auto share = [&] { return Reading{std::clamp(reading.value, 0.0, 1.0), reading.source, reading.takenAt}; };
  switch (signal) {
    case Signal::Up:
      out.nodes[first].up = reading;
      break;
    case Signal::Cpu:
      out.nodes[first].cpu = share();
      break;
    case Signal::Memory:
      out.nodes[first].memory = share();
      break;
    case Signal::Power:
      out.nodes[first].watts = reading;
      break;
    case Signal::CpuPower:
      out.nodes[first].cpuWatts = reading;
      break;
    case Signal::PowerAvailable:
      break;
    case Signal::RoundTrip:
      reading.value *= 1000.0 / 2;
      if (!saysNo(table, Signal::ProbeSuccess, key)) out.probes.push_back({first, second, reading});
      break;
    case Signal::ProbeSuccess:
      if (reading.value == 0) out.probes.push_back({first, second, {kUnreachable, reading.source, reading.takenAt}});
      break;
    case Signal::Throughput:
      out.jobs[first].throughput = reading;
      break;
    case Signal::OfferedLoad:
      out.jobs[first].offeredLoad = reading;
      break;
    case Signal::Backpressure:
      out.jobs[first].backpressure = reading;
      break;
    case Signal::Lag:
      out.jobs[first].lag = reading;
      break;
    case Signal::OperatorInput:
      out.jobs[first].operators[second].inputRate = reading;
      break;
    case Signal::OperatorOutput:
      out.jobs[first].operators[second].outputRate = reading;
      break;
    case Signal::OperatorBusy:
      out.jobs[first].operators[second].busy = reading;
      break;
  }
}

}  // namespace

Readings interpret(std::span<const Sample> samples, const Directory& directory, Seconds maxAge, Instant now) {
  Readings out;
  Table table;
  for (const Sample& sample : samples) {
    const SignalInfo& info = infoOf(sample.signal);
    if (const auto key = directory.find(info.subject, sample.labels)) {
      combine(table[{sample.signal, *key}], sample, maxAge, now);
    } else if (auto& [count, example] = out.unmatched[std::string(info.name)]; count++ == 0) {
      example = directory.describe(info.subject, sample.labels);
    }
  }
  for (const auto& [id, combined] : table) {
    const auto& [signal, key] = id;
    const std::string objection = objectionTo(table, signal, key, combined);
    if (objection.empty()) {
      record(out, table, signal, key, *combined.reading);
      continue;
    }
    ++out.rejectedCount;
    const SignalInfo& info = infoOf(signal);
    if (info.subject == Subject::Node) out.nodes[key.first].rejected[std::string(info.name)] = objection;
    if (info.subject == Subject::Job || info.subject == Subject::Operator) {
      out.jobs[key.first].rejected[std::string(info.name)] = objection;
    }
  }
  return out;
}

}  // namespace wattshed
