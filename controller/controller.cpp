#include "controller/controller.h"

#include <fmt/format.h>

#include <algorithm>

#include "controller/decide.h"
#include "controller/job_health.h"
#include "model/document.h"

namespace wattshed {
namespace {

/// Curves are learned whether or not anything is planned.
constexpr Seconds kSaveLearningEvery{600};

}  // namespace

Controller::Controller(Store& store, const ControlSettings& settings, bool hasTelemetry, ClusterSource cluster)
    : settings_(settings), registry_(store, std::move(cluster)), decisions_(registry_), observer_(settings) {
  try {
    if (const Value learned = registry_.learned(); !learned.isNull()) {
      observer_.restore(Field(learned, "learned"), hasTelemetry);
      savedLearning_ = toJson(learned);
    }
  } catch (const InputError& error) {
    throw StoreError(fmt::format("the stored state is damaged, and was left as it is: {}", error.what()));
  }
  // Whatever changes from here on, `serve -f` included, is a change; what was stored is not.
  memory_.inventory = registry_.catalog()->inventory;
  view_.set({takeSnapshot({})});
}

void Controller::report(const JobRecord& job, const Report& report) {
  const std::scoped_lock lock(reporting_);
  accumulate(reports_[job.job.id()], report, job);
}

bool Controller::removeJob(const std::string& id) {
  const bool existed = registry_.removeJob(id);
  const std::scoped_lock lock(reporting_);
  reports_.erase(id);
  return existed;
}

void Controller::reload() {
  const std::shared_ptr<const Catalog> before = registry_.catalog();
  registry_.reload();
  const std::shared_ptr<const Catalog> after = registry_.catalog();
  const std::scoped_lock lock(reporting_);
  for (const auto& old : before->jobs) {
    // It was deleted, and perhaps made again.
    const auto now = after->job(old->job.id());
    if (!now || (old->placement && !now->placement)) reports_.erase(old->job.id());
  }
}

void Controller::standBy(Now now) {
  const std::scoped_lock lock(deciding_);
  decisions_.reload();
  view_.set({takeSnapshot(now), memory_, now, true});
}

Snapshot Controller::takeSnapshot(Now now) {
  std::set<std::string> settling;
  const std::shared_ptr<const View> last = view();
  for (const JobView& job : last->snapshot.jobs) {
    const auto memory = memory_.jobs.find(job.id);
    if (memory != memory_.jobs.end() && isSettling(job, memory->second, now.at)) settling.insert(job.id);
  }
  std::unique_lock lock(reporting_);
  const std::shared_ptr<const Catalog> catalog = registry_.catalog();
  std::erase_if(reports_, [&](const auto& entry) { return !catalog->job(entry.first); });
  const std::map<std::string, Report> reports = reports_;
  lock.unlock();
  return observer_.observe(*catalog, readings_.get(), reports, settling, now);
}

RoundSummary Controller::runRound(Now now) {
  const std::scoped_lock lock(deciding_);
  return decideAndPublish(takeSnapshot(now), now);
}

RoundSummary Controller::decideAndPublish(Snapshot snapshot, Now now) {
  const auto start = std::chrono::steady_clock::now();
  Round round = decide(snapshot, memory_, settings_, now);
  RoundSummary summary{std::move(round.notes)};
  if (round.planned) summary.planningTime = std::chrono::steady_clock::now() - start;

  bool complete = true;
  std::exception_ptr failure;
  try {
    for (Publication& publication : round.publications) {
      JobView& job = *std::ranges::find(snapshot.jobs, publication.decision.job, &JobView::id);
      // Null if the job was written while we planned.
      auto stored = registry_.publish(*job.record, std::move(publication.placement));
      complete = stored != nullptr;
      if (!complete) break;
      publication.decision.revision = stored->placement->revision;
      summary.decisions.push_back(std::move(publication.decision));
      job.record = std::move(stored);
      trackJob(job, round.memory.jobs.at(job.id), settings_, now, summary.decisions);
    }
  } catch (const StoreError&) {
    complete = false;
    failure = std::current_exception();
  }
  // Later steps count on the one that failed. The old memory still has whatever called for them.
  if (complete) memory_ = std::move(round.memory);
  if (!complete) memory_.queue.clear();
  view_.set({std::move(snapshot), memory_, now, true});
  if (onRound) onRound(summary);
  decisions_.append(summary.decisions, now);
  if (failure) std::rethrow_exception(failure);

  if (round.planned || now.at - learningSavedAt_.value_or(now.at) >= kSaveLearningEvery) storeLearning(now.at);
  learningSavedAt_ = learningSavedAt_.value_or(now.at);
  return summary;
}

void Controller::storeLearning(Instant now) {
  learningSavedAt_ = now;
  const Value learned = observer_.save();
  if (std::string text = toJson(learned); text != savedLearning_) {
    registry_.saveLearned(learned);
    savedLearning_ = std::move(text);
  }
}

void Controller::saveLearning(Now now) {
  const std::scoped_lock lock(deciding_);
  storeLearning(now.at);
}

bool Controller::wasApproved(const std::string& id) const {
  const auto madeBy = [&](const auto& record) { return record->placement && record->placement->proposal == id; };
  return std::ranges::any_of(registry_.catalog()->jobs, madeBy) ||
         std::ranges::find(memory_.queue, id, &Step::proposal) != memory_.queue.end();
}

std::optional<std::string> Controller::approve(const std::string& id, Now now) {
  const std::scoped_lock lock(deciding_);
  if (wasApproved(id)) return std::nullopt;
  Snapshot snapshot = takeSnapshot(now);
  if (auto reason = acceptProposal(id, snapshot, memory_, settings_, now)) return reason;
  decideAndPublish(std::move(snapshot), now);
  return wasApproved(id) ? std::nullopt : std::optional<std::string>("a job changed while it was being applied");
}

}  // namespace wattshed
