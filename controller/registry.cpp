#include "controller/registry.h"

#include <fmt/format.h>

#include <algorithm>

#include "controller/adapter_write.h"
#include "model/document.h"
#include "model/fleet_manifest.h"

namespace wattshed {
namespace {

constexpr int kWriteAttempts = 3;

template <typename Reader>
auto readStored(const std::string& kind, const StoredObject& object, Reader read) {
  try {
    const std::string label = kind + " " + object.name;
    const Value body = parseJson(object.body, label);
    return read(Field(body, label));
  } catch (const InputError& error) {
    throw StoreError(fmt::format("the stored state is damaged, and was left as it is: {}", error.what()));
  }
}

void requireRoom(const Catalog& catalog, const StreamJob& job) {
  std::size_t tasks = job.spec.taskCount();
  for (const auto& record : catalog.jobs) {
    if (record->job.id() != job.id()) tasks += record->job.spec.taskCount();
  }
  if (tasks > kMaxTasks) {
    throw InputError(fmt::format("with {}, all jobs together would have more than {} tasks", job.id(), kMaxTasks));
  }
}

}  // namespace

Registry::Registry(Store& store, ClusterSource cluster) : store_(store), cluster_(std::move(cluster)) {
  for (const StoredObject& object : store_.list(kSingleKind)) {
    if (object.name != kRevisionFloorName) continue;
    revisionFloor_ = readStored(kSingleKind, object, [](const Field& field) { return field.integer(); });
  }
  load();
}

void Registry::reload() {
  const std::scoped_lock lock(writing_);
  load();
}

void Registry::load() {
  loadInventory();
  loadJobs();
}

void Registry::loadInventory() {
  Inventory inventory{.cluster = cluster_ ? cluster_() : nullptr};
  decltype(versions_) versions;
  std::vector<std::string> alreadyShown;
  for (const StoredObject& object : store_.list(kSingleKind)) {
    versions[{kSingleKind, object.name}] = object.version;
    if (object.name == kFleetName) {
      inventory.declared = readStored(kSingleKind, object, [&](const Field& field) {
        return readFleet(field, alreadyShown, inventory.nodeSource());
      });
    } else if (object.name == kDrainedName) {
      const auto names = readStored(kSingleKind, object, [](const Field& field) { return field.names(); });
      inventory.drained = {names.begin(), names.end()};
    }
  }
  for (const StoredObject& object : store_.list(kEngineKind)) {
    versions[{kEngineKind, object.name}] = object.version;
    inventory.engines[object.name] = readStored(kEngineKind, object, readEngineNodes);
  }
  versions_ = std::move(versions);
  const auto inputs = [](const Inventory& of) { return std::tie(of.declared, of.engines, of.drained, of.cluster); };
  if (inputs(inventory) != inputs(*catalog()->inventory)) share(std::move(inventory));
}

void Registry::loadJobs() {
  const std::shared_ptr<const Catalog> before = catalog();
  Catalog next{before->inventory};
  for (const StoredObject& object : store_.list(kJobKind)) {
    auto record = before->job(object.name);
    if (!record || record->storeVersion != object.version) {
      JobRecord read = readStored(kJobKind, object, readRecord);
      read.storeVersion = object.version;
      record = std::make_shared<const JobRecord>(std::move(read));
    }
    next.jobs.push_back(std::move(record));
  }
  for (const auto& old : before->jobs) {
    const auto now = next.job(old->job.id());
    if (old->placement && (!now || !now->placement))
      revisionFloor_ = std::max(revisionFloor_, old->placement->revision);
  }
  if (next.jobs != before->jobs) catalog_.set(std::move(next));
}

template <typename Change>
auto Registry::write(Change change) {
  const std::scoped_lock lock(writing_);
  for (int attempt = 1;; ++attempt) {
    try {
      return change();
    } catch (const StoreConflict&) {
      if (attempt == kWriteAttempts) throw;
      load();
    }
  }
}

void Registry::save(const std::string& kind, const std::string& name, const Value& body) {
  std::int64_t& version = versions_[{kind, name}];
  version = store_.write(kind, name, version, toJson(body));
}

void Registry::share(Inventory inventory) {
  inventory.pool = mergeNodes(inventory.declared, inventory.engines, inventory.cluster.get());
  catalog_.set({std::make_shared<const Inventory>(std::move(inventory)), catalog()->jobs});
}

WriteResult Registry::putFleet(const Fleet& fleet) {
  return write([&] {
    Inventory inventory = *catalog()->inventory;
    if (inventory.declared == fleet) return WriteResult::Unchanged;
    save(kSingleKind, kFleetName, writeFleet(fleet, inventory.nodeSource()));
    const bool existed = std::exchange(inventory.declared, fleet).has_value();
    share(std::move(inventory));
    return existed ? WriteResult::Changed : WriteResult::Created;
  });
}

WriteResult Registry::putEngineNodes(const std::string& engine, const std::vector<EngineNode>& nodes) {
  return write([&] {
    const std::shared_ptr<const Inventory> before = catalog()->inventory;
    const bool existed = before->engines.contains(engine);
    if (existed ? before->engines.at(engine) == nodes : nodes.empty()) return WriteResult::Unchanged;
    Inventory inventory = *before;
    if (nodes.empty()) {
      store_.remove(kEngineKind, engine, versions_.at({kEngineKind, engine}));
      versions_.erase({kEngineKind, engine});
      inventory.engines.erase(engine);
    } else {
      save(kEngineKind, engine, writeEngineNodes(nodes));
      inventory.engines[engine] = nodes;
    }
    share(std::move(inventory));
    return existed ? WriteResult::Changed : WriteResult::Created;
  });
}

WriteResult Registry::setDrained(const std::string& node, bool drained) {
  return write([&] {
    Inventory inventory = *catalog()->inventory;
    if (!(drained ? inventory.drained.insert(node).second : inventory.drained.erase(node) > 0)) {
      return WriteResult::Unchanged;
    }
    save(kSingleKind, kDrainedName, std::vector(inventory.drained.begin(), inventory.drained.end()));
    share(std::move(inventory));
    return WriteResult::Changed;
  });
}

std::shared_ptr<const JobRecord> Registry::saveJob(JobRecord record) {
  const std::string id = record.job.id();
  record.storeVersion = store_.write(kJobKind, id, record.storeVersion, toJson(writeRecord(record)));
  auto saved = std::make_shared<const JobRecord>(std::move(record));
  Catalog next = *catalog();
  if (const auto replaced = next.job(id)) {
    std::ranges::replace(next.jobs, replaced, saved);
  } else {
    next.jobs.push_back(saved);
  }
  catalog_.set(std::move(next));
  return saved;
}

WriteResult Registry::putJob(StreamJob job, Writer writer) {
  job.metadata.namespaceName = job.namespaceName();
  return write([&] {
    const auto stored = catalog()->job(job.id());
    const auto merge = writer == Writer::Adapter ? mergeAdapterWrite : mergeUserWrite;
    StreamJob merged = merge(stored ? &stored->job : nullptr, job);
    if (!stored || merged.spec.taskCount() > stored->job.spec.taskCount()) requireRoom(*catalog(), merged);
    if (!stored) {
      saveJob({std::move(merged)});
      return WriteResult::Created;
    }
    if (stored->job == merged) return WriteResult::Unchanged;
    JobRecord record = *stored;
    if (record.job.spec != merged.spec) ++record.generation;
    record.job = std::move(merged);
    saveJob(std::move(record));
    return WriteResult::Changed;
  });
}

bool Registry::removeJob(const std::string& id) {
  return write([&] {
    Catalog next = *catalog();
    const auto record = next.job(id);
    if (!record) return false;
    // The floor goes first: a crash between the two writes then loses nothing.
    if (record->placement && record->placement->revision > revisionFloor_) {
      save(kSingleKind, kRevisionFloorName, record->placement->revision);
      revisionFloor_ = record->placement->revision;
    }
    store_.remove(kJobKind, id, record->storeVersion);
    std::erase(next.jobs, record);
    catalog_.set(std::move(next));
    return true;
  });
}

std::shared_ptr<const JobRecord> Registry::publish(const JobRecord& basis, Placement placement) {
  return write([&]() -> std::shared_ptr<const JobRecord> {
    const auto stored = catalog()->job(basis.job.id());
    if (!stored || stored->storeVersion != basis.storeVersion) return nullptr;
    JobRecord record = *stored;
    placement.revision = 1 + (record.placement ? record.placement->revision : revisionFloor_);
    record.placement = placement;
    return saveJob(std::move(record));
  });
}

Value Registry::learned() {
  const std::scoped_lock lock(writing_);
  for (const StoredObject& object : store_.list(kSingleKind)) {
    if (object.name == kLearnedName)
      return readStored(kSingleKind, object, [](const Field& field) { return field.value(); });
  }
  return {};
}

void Registry::saveLearned(const Value& learned) {
  write([&] { save(kSingleKind, kLearnedName, learned); });
}

std::vector<std::string> Registry::events() {
  const std::scoped_lock lock(writing_);
  return store_.events();
}

void Registry::appendEvents(const std::vector<std::string>& entries, std::size_t keep) {
  const std::scoped_lock lock(writing_);
  store_.appendEvents(entries, keep);
}

}  // namespace wattshed
