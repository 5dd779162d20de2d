#include "controller/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace wattshed {
namespace {

std::optional<Reading> readingAt(const Field& field, std::string_view name, Instant now) {
  const auto value = field.find(name);
  return value ? std::optional(Reading{value->number(0, 1e15), "report", now}) : std::nullopt;
}

/// An engine may still run the job as it was placed, before it changed.
void requireOperator(const Field& where, const std::string& name, const JobRecord& record) {
  std::vector<std::string> known;
  for (const JobSpec* spec : {&record.job.spec, record.placement ? &record.placement->spec : &record.job.spec}) {
    for (const Operator& op : spec->operators) known.push_back(op.name);
  }
  if (std::ranges::find(known, name) == known.end()) {
    where.fail("the job has no operator " + inQuotes(name) + suggestion(name, known));
  }
}

std::map<std::string, OperatorReadings> readOperators(const Field& field, const JobRecord& record, Instant now) {
  const bool listed = field.value().kind() == Value::Kind::List;
  std::map<std::string, OperatorReadings> operators;
  for (const Field& entry : listed ? field.items() : field.entries()) {
    entry.allow({"name", "inputRate", "outputRate", "busy"});
    const std::string name = listed ? entry["name"].name() : entry.key();
    requireOperator(entry, name, record);
    operators[name] = {readingAt(entry, "inputRate", now), readingAt(entry, "outputRate", now),
                       readingAt(entry, "busy", now)};
  }
  return operators;
}

}  // namespace

Report readReport(const Field& body, const JobRecord& record, Instant now) {
  body.allow({"revision", "throughput", "offeredLoad", "backpressure", "lag", "assignments", "operators"});
  Report report;
  if (const auto revision = body.find("revision")) report.revision = revision->integer();
  report.readings.throughput = readingAt(body, "throughput", now);
  report.readings.offeredLoad = readingAt(body, "offeredLoad", now);
  report.readings.lag = readingAt(body, "lag", now);
  if (const auto held = body.find("backpressure")) {
    report.readings.backpressure = Reading{held->flag() ? 1.0 : 0.0, "report", now};
  }
  if (const auto assignments = body.find("assignments")) {
    for (const Field& entry : assignments->entries()) requireOperator(entry, entry.key(), record);
    report.assignments = readAssignments(*assignments);
  }
  if (const auto operators = body.find("operators")) report.readings.operators = readOperators(*operators, record, now);
  return report;
}

void accumulate(Report& sum, const Report& later, const JobRecord& record) {
  overlay(sum.readings, later.readings, Instant::min());
  if (later.assignments) {
    sum.assignments = later.assignments;
  } else if (later.revision && later.revision != sum.revision) {
    const bool current = record.placement && record.placement->revision == later.revision;
    sum.assignments = current ? std::optional(record.placement->assignments()) : std::nullopt;
  }
  if (later.revision) sum.revision = later.revision;
}

void overlay(JobReadings& into, const JobReadings& newer, Instant notBefore) {
  const auto take = [&](std::optional<Reading>& old, const std::optional<Reading>& fresh) {
    if (fresh && fresh->takenAt >= notBefore) old = fresh;
  };
  for (const auto member :
       {&JobReadings::throughput, &JobReadings::offeredLoad, &JobReadings::backpressure, &JobReadings::lag}) {
    take(into.*member, newer.*member);
  }
  for (const auto& [name, readings] : newer.operators) {
    for (const auto member : {&OperatorReadings::inputRate, &OperatorReadings::outputRate, &OperatorReadings::busy}) {
      take(into.operators[name].*member, readings.*member);
    }
  }
}

}  // namespace wattshed
