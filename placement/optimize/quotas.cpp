#include "placement/optimize/quotas.h"

namespace wattshed::optimize {
namespace {

constexpr std::size_t kMostEntries = 2'000'000;

void fillByRoom(const Instance& instance, OpId id, Quotas& quotas) {
  const Instance::Op& op = instance.ops[id];
  const Instance::Task& sample = instance.tasks[op.first];
  std::uint32_t loose = 0;
  for (TaskId task = op.first; task < op.end; ++task) {
    ++(instance.tasks[task].pinned ? quotas[instance.tasks[task].home][id] : loose);
  }
  for (const NodeId node : *op.eligible) {
    double most = std::min(quotas[node][id] + loose, op.maxPerNode);
    if (op.open[node] == 0) most = std::min(most, static_cast<double>(std::ranges::count(op.cordonedHomes, node)));
    const Resources& room = instance.hosts[node].room;
    if (sample.cpu > 0) most = std::min(most, room.cpu / sample.cpu);
    if (sample.memory > 0) most = std::min(most, room.memory / sample.memory);
    quotas[node][id] = static_cast<std::uint32_t>(std::max(most, 0.0));
  }
}

/// By operator of one job, then site: the least that a task's head, or tail, could be there.
using SiteTimes = std::vector<std::vector<double>>;

/// Raises each site's time to what the nearest possible task of the peer would give it.
void hearNearest(const Network& network, const std::vector<double>& peerMs, std::vector<double>& ownMs) {
  for (SiteId site = 0; site < ownMs.size(); ++site) {
    if (ownMs[site] == kUnreachable) continue;
    double nearest = peerMs[site];
    for (SiteId other = 0; other < peerMs.size(); ++other) {
      nearest = std::min(nearest, peerMs[other] + network.betweenSites(site, other));
    }
    ownMs[site] = std::max(ownMs[site], nearest);
  }
}

void strikeTooFar(const Instance& instance, const Instance::Job& job, double limitMs, Quotas& quotas) {
  const Network& network = instance.problem.network;
  SiteTimes tails(job.endOp - job.firstOp, std::vector(network.siteCount(), kUnreachable));
  SiteTimes heads = tails;
  for (OpId id = job.firstOp; id < job.endOp; ++id) {
    const Instance::Op& op = instance.ops[id];
    std::vector<double>& ownMs = heads[id - job.firstOp];
    for (const NodeId node : *op.eligible) {
      if (quotas[node][id] == 0) continue;
      const SiteId site = network.siteOf(node);
      tails[id - job.firstOp][site] = 0;
      ownMs[site] = std::min(ownMs[site], op.origin ? network.latencyMs(*op.origin, node) : 0);
    }
    for (const auto [peer, pairing] : op.inputs) {
      if (pairing != Instance::Pairing::AllIfFirst) hearNearest(network, heads[peer - job.firstOp], ownMs);
    }
  }
  for (OpId id = job.endOp; id-- > job.firstOp;) {
    const OpId index = id - job.firstOp;
    for (const Instance::Peer& peer : instance.ops[id].outputs) {
      hearNearest(network, tails[peer.op - job.firstOp], tails[index]);
    }
    for (const NodeId node : *instance.ops[id].eligible) {
      const SiteId site = network.siteOf(node);
      if (heads[index][site] + tails[index][site] > limitMs + 2 * kLatencySlackMs) quotas[node][id] = 0;
    }
  }
}

}  // namespace

Quotas findQuotas(const Instance& instance, std::span<const double> limitsMs, Effort& effort) {
  const std::size_t nodes = instance.hosts.size();
  const std::size_t sites = instance.problem.network.siteCount();
  if (nodes * instance.ops.size() > kMostEntries || effort.exhausted()) return {};
  Quotas quotas(nodes, std::vector<std::uint32_t>(instance.ops.size()));
  for (JobId id = 0; id < instance.jobs.size(); ++id) {
    if (effort.exhausted()) return {};
    const Instance::Job& job = instance.jobs[id];
    const std::size_t ops = job.endOp - job.firstOp;
    for (OpId op = job.firstOp; op < job.endOp; ++op) fillByRoom(instance, op, quotas);
    effort.charge(ops * nodes / 2);
    if (limitsMs[id] == kNoBound || ops * sites * sites > kMostEntries) continue;
    strikeTooFar(instance, job, limitsMs[id], quotas);
    effort.charge(ops * sites * sites / 8);
  }
  return quotas;
}

}  // namespace wattshed::optimize
