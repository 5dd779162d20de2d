#pragma once

#include <thread>

#include "kube/kube_client.h"
#include "kube/object.h"

namespace wattshed {

constexpr Resource kLeases{"coordination.k8s.io/v1", "Lease", "leases"};

struct Candidate {
  /// Never used by another process, also not after a restart.
  std::string identity{};
  /// Where the others reach it, and by which certificate they know it.
  std::string url{};
  std::string certificateDigest{};

  bool operator==(const Candidate&) const = default;
};

struct ElectionOptions {
  std::string namespaceName{};
  std::string leaseName{};
  Candidate self{};
  /// How long a Lease must stand unchanged before it may be taken. The leader gives up after two thirds of it.
  Seconds leaseDuration{15};
  /// Gives that of `self` at each renewal, since a certificate can change. Empty without TLS.
  std::function<std::string()> certificateDigest{};
};

struct Standing {
  /// Who was last seen to hold the Lease. The identity is empty if nobody was.
  Candidate holder{};
  /// Rises each time that this process takes the Lease; 0 while another holds it.
  int term = 0;
  /// Whether it has renewed so lately that no other can have taken over.
  bool leading = false;
  /// Why the last attempt failed.
  std::string problem{};
};

/// Elects a leader through a Lease, on a thread of its own. It compares no two machines' clocks. Thread-safe.
class Election {
 public:
  /// `onAttempt` is called after each look at the Lease.
  Election(const ClientOptions& connection, ElectionOptions options, std::function<void()> onAttempt);
  /// Gives the Lease up, so that another need not wait for it to run out.
  ~Election();
  Election(const Election&) = delete;
  Election& operator=(const Election&) = delete;

  Standing standing() const;
  /// After this process was frozen, waits a moment for news first.
  Standing freshStanding() const;

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  /// Returns when the Lease runs out, if another holds it.
  std::optional<Clock::time_point> attempt(Clock::time_point start);
  Value readLease();
  Value leaseFor(const Candidate& holder, const Value& before) const;
  void release();
  Seconds period() const { return options_.leaseDuration * 2 / 15; }

  const ElectionOptions options_;
  const std::function<void()> onAttempt_;
  KubeClient client_;
  Pause pause_;
  /// The Lease's spec, and since when it has been so.
  std::string seenSpec_;
  Clock::time_point seenSince_;
  int terms_ = 0;

  mutable std::mutex mutex_;
  mutable std::condition_variable attempted_;
  Standing standing_;
  /// When the last renewal and the last attempt were begun.
  Clock::time_point renewedAt_;
  Clock::time_point attemptedAt_;
  std::thread thread_;
};

}  // namespace wattshed
