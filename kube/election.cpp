#include "kube/election.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cmath>

#include "model/document.h"

namespace wattshed {
namespace {

constexpr auto kUrlAnnotation = "wattshed.dev/url";
constexpr auto kCertificateAnnotation = "wattshed.dev/certificate-sha256";

/// The API server wants exactly six digits.
std::string microTime() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const auto micros = std::chrono::floor<std::chrono::microseconds>(now).count();
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:06}Z", fmt::gmtime(static_cast<std::time_t>(micros / 1'000'000)),
                     micros % 1'000'000);
}

Candidate holderOf(const Value& lease) {
  const Value& annotations = lease["metadata"]["annotations"];
  return {lease["spec"]["holderIdentity"].text(), annotations[kUrlAnnotation].text(),
          annotations[kCertificateAnnotation].text()};
}

}  // namespace

Election::Election(const ClientOptions& connection, ElectionOptions options, std::function<void()> onAttempt)
    : options_(std::move(options)),
      onAttempt_(std::move(onAttempt)),
      client_(connection, 2 * period()),
      thread_(&Election::run, this) {}

Election::~Election() {
  pause_.cancel();
  thread_.join();
}

Standing Election::standing() const {
  const std::scoped_lock lock(mutex_);
  Standing standing = standing_;
  standing.leading = standing.term > 0 && Clock::now() - renewedAt_ < options_.leaseDuration * 2 / 3;
  return standing;
}

Standing Election::freshStanding() const {
  {
    std::unique_lock lock(mutex_);
    attempted_.wait_for(lock, period(), [&] { return Clock::now() - attemptedAt_ < options_.leaseDuration * 2 / 3; });
  }
  return standing();
}

Value Election::readLease() {
  try {
    return client_.get(kLeases.path(options_.namespaceName, options_.leaseName));
  } catch (const KubeError& error) {
    if (error.status() != 404) throw;
    return {};
  }
}

Value Election::leaseFor(const Candidate& holder, const Value& before) const {
  const bool renewal = holderOf(before).identity == holder.identity;
  const bool handover = !renewal && !before.isNull() && !holder.identity.empty();
  const std::string now = microTime();
  const Value metadata = Value::map(
      {{"name", options_.leaseName},
       {"resourceVersion", before["metadata"]["resourceVersion"]},
       {"annotations", Labels{{kUrlAnnotation, holder.url}, {kCertificateAnnotation, holder.certificateDigest}}}});
  const Value spec =
      Value::map({{"holderIdentity", holder.identity},
                  {"leaseDurationSeconds", std::ceil(options_.leaseDuration.count())},
                  {"acquireTime", renewal ? before["spec"]["acquireTime"] : now},
                  {"renewTime", now},
                  {"leaseTransitions", before["spec"]["leaseTransitions"].number() + (handover ? 1 : 0)}});
  return Value::map(
      {{"apiVersion", kLeases.apiVersion}, {"kind", kLeases.kind}, {"metadata", metadata}, {"spec", spec}});
}

std::optional<Election::Clock::time_point> Election::attempt(Clock::time_point start) {
  const Value lease = readLease();
  const Candidate holder = holderOf(lease);
  if (std::string spec = toJson(lease["spec"]); spec != seenSpec_) {
    seenSpec_ = std::move(spec);
    seenSince_ = Clock::now();
  }
  if (holder.identity != options_.self.identity) {
    const std::scoped_lock lock(mutex_);
    standing_ = {holder};
    const auto end = seenSince_ + std::chrono::seconds(std::lround(lease["spec"]["leaseDurationSeconds"].number()));
    if (!holder.identity.empty() && Clock::now() < end) return end;
  }
  Candidate self = options_.self;
  if (options_.certificateDigest) self.certificateDigest = options_.certificateDigest();
  const Value ours = leaseFor(self, lease);
  if (lease.isNull()) {
    client_.create(kLeases.path(options_.namespaceName), ours);
  } else {
    client_.replace(kLeases.path(options_.namespaceName, options_.leaseName), ours);
  }
  const std::scoped_lock lock(mutex_);
  standing_ = {self, standing_.term > 0 ? standing_.term : ++terms_};
  renewedAt_ = start;
  return std::nullopt;
}

void Election::release() {
  try {
    const Value lease = readLease();
    if (holderOf(lease).identity != options_.self.identity) return;
    client_.replace(kLeases.path(options_.namespaceName, options_.leaseName), leaseFor({}, lease));
  } catch (const KubeError&) {
    return;  // It runs out by itself.
  }
}

void Election::run() {
  for (Seconds delay{0}; pause_.take(delay);) {
    const Clock::time_point start = Clock::now();
    std::optional<Clock::time_point> runsOut;
    std::string problem;
    try {
      runsOut = attempt(start);
    } catch (const KubeError& error) {
      // A conflict means that another was quicker. The next look shows who.
      if (error.status() == 409) runsOut = Clock::now() + std::chrono::milliseconds(100);
      if (error.status() != 409) problem = error.what();
    }
    {
      const std::scoped_lock lock(mutex_);
      standing_.problem = problem;
      attemptedAt_ = start;
    }
    attempted_.notify_all();
    onAttempt_();
    delay = start + period() - Clock::now();
    if (runsOut) delay = std::min<Seconds>(delay, *runsOut - Clock::now());
  }
  if (standing().term > 0) release();
}

}  // namespace wattshed
