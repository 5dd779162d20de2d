#include "controller/registry.h"

#include <fmt/format.h>

#include <algorithm>

#include "controller/adapter_write.h"
#include "model/document.h"
#include "model/fleet_manifest.h"

namespace wattshed {
namespace {

constexpr auto kJobs = "job";
constexpr auto kEngines = "engine";
/// Objects of which there is one.
constexpr auto kSingles = "single";

}  // namespace

Registry::Registry(Store& store) : store_(store) {
  try {
    load();
  } catch (const InputError& error) {
    throw StoreError(fmt::format("the stored state is damaged, and was left as it is: {}", error.what()));
  }
}

void Registry::load() {
  Inventory inventory;
  Catalog catalog;
  for (const std::string kind : {kSingles, kEngines, kJobs}) {
    for (const StoredObject& object : store_.list(kind)) {
      const std::string label = kind + " " + object.name;
      const Value body = parseJson(object.body, label);
      const Field field(body, label);
      if (kind == kJobs) {
        JobRecord record = readRecord(field);
        record.storeVersion = object.version;
        catalog.jobs.push_back(std::make_shared<const JobRecord>(std::move(record)));
        continue;
      }
      versions_[{kind, object.name}] = object.version;
      std::vector<std::string> alreadyShown;
      if (kind == kEngines) {
        inventory.engines[object.name] = readEngineNodes(field);
      } else if (object.name == "fleet") {
        inventory.declared = readFleet(field, alreadyShown);
      } else if (object.name == "drained") {
        for (const std::string& node : field.names()) inventory.drained.insert(node);
      } else if (object.name == "revisionFloor") {
        revisionFloor_ = field.integer();
      } else if (object.name == "learned") {
        learned_ = body;
      }
    }
  }
  catalog_.set(std::move(catalog));
  share(std::move(inventory));
}

void Registry::save(const std::string& kind, const std::string& name, const Value& body) {
  std::int64_t& version = versions_[{kind, name}];
  version = store_.write(kind, name, version, toJson(body));
}

void Registry::share(Inventory inventory) {
  inventory.pool = mergeNodes(inventory.declared, inventory.engines);
  catalog_.set({std::make_shared<const Inventory>(std::move(inventory)), catalog()->jobs});
}

WriteResult Registry::putFleet(const Fleet& fleet) {
  const std::scoped_lock lock(writing_);
  Inventory inventory = *catalog()->inventory;
  if (inventory.declared == fleet) return WriteResult::Unchanged;
  save(kSingles, "fleet", writeFleet(fleet));
  const bool existed = std::exchange(inventory.declared, fleet).has_value();
  share(std::move(inventory));
  return existed ? WriteResult::Changed : WriteResult::Created;
}

WriteResult Registry::putEngineNodes(const std::string& engine, const std::vector<EngineNode>& nodes) {
  const std::scoped_lock lock(writing_);
  const std::shared_ptr<const Inventory> before = catalog()->inventory;
  const bool existed = before->engines.contains(engine);
  if (existed ? before->engines.at(engine) == nodes : nodes.empty()) return WriteResult::Unchanged;
  Inventory inventory = *before;
  if (nodes.empty()) {
    store_.remove(kEngines, engine, versions_.at({kEngines, engine}));
    versions_.erase({kEngines, engine});
    inventory.engines.erase(engine);
  } else {
    save(kEngines, engine, writeEngineNodes(nodes));
    inventory.engines[engine] = nodes;
  }
  share(std::move(inventory));
  return existed ? WriteResult::Changed : WriteResult::Created;
}

WriteResult Registry::setDrained(const std::string& node, bool drained) {
  const std::scoped_lock lock(writing_);
  Inventory inventory = *catalog()->inventory;
  if (!(drained ? inventory.drained.insert(node).second : inventory.drained.erase(node) > 0)) {
    return WriteResult::Unchanged;
  }
  save(kSingles, "drained", std::vector(inventory.drained.begin(), inventory.drained.end()));
  share(std::move(inventory));
  return WriteResult::Changed;
}

std::shared_ptr<const JobRecord> Registry::saveJob(JobRecord record) {
  const std::string id = record.job.id();
  record.storeVersion = store_.write(kJobs, id, record.storeVersion, toJson(writeRecord(record)));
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
  const std::scoped_lock lock(writing_);
  job.metadata.namespaceName = job.namespaceName();
  const auto stored = catalog()->job(job.id());
  const auto merge = writer == Writer::Adapter ? mergeAdapterWrite : mergeUserWrite;
  job = merge(stored ? &stored->job : nullptr, std::move(job));
  if (!stored) {
    saveJob({std::move(job)});
    return WriteResult::Created;
  }
  if (stored->job == job) return WriteResult::Unchanged;
  JobRecord record = *stored;
  if (record.job.spec != job.spec) ++record.generation;
  record.job = std::move(job);
  saveJob(std::move(record));
  return WriteResult::Changed;
}

bool Registry::removeJob(const std::string& id) {
  const std::scoped_lock lock(writing_);
  Catalog next = *catalog();
  const auto record = next.job(id);
  if (!record) return false;
  // The floor goes first: a crash between the two writes then loses nothing.
  if (record->placement && record->placement->revision > revisionFloor_) {
    save(kSingles, "revisionFloor", record->placement->revision);
    revisionFloor_ = record->placement->revision;
  }
  store_.remove(kJobs, id, record->storeVersion);
  std::erase(next.jobs, record);
  catalog_.set(std::move(next));
  return true;
}

std::shared_ptr<const JobRecord> Registry::publish(const JobRecord& basis, Placement placement) {
  const std::scoped_lock lock(writing_);
  const auto stored = catalog()->job(basis.job.id());
  if (!stored || stored->storeVersion != basis.storeVersion) return nullptr;
  JobRecord record = *stored;
  placement.revision = 1 + (record.placement ? record.placement->revision : revisionFloor_);
  record.placement = std::move(placement);
  return saveJob(std::move(record));
}

void Registry::saveLearned(const Value& learned) {
  const std::scoped_lock lock(writing_);
  save(kSingles, "learned", learned);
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
