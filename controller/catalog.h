#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "controller/engine_nodes.h"
#include "controller/job_record.h"

namespace wattshed {

/// What manifests, adapters and operators have said about nodes.
struct Inventory {
  std::optional<Fleet> declared{};
  EngineNodes engines{};
  std::set<std::string> drained{};
  /// The first two, merged.
  NodePool pool{};
};

/// Everything that is stored, at one moment. Never changed once shared; a write makes a new one.
struct Catalog {
  std::shared_ptr<const Inventory> inventory = std::make_shared<Inventory>();
  /// In the order in which they were first given.
  std::vector<std::shared_ptr<const JobRecord>> jobs{};

  /// Null if there is none.
  std::shared_ptr<const JobRecord> job(const std::string& id) const;
};

}  // namespace wattshed
