#include "controller/catalog.h"

#include <algorithm>

namespace wattshed {

std::shared_ptr<const JobRecord> Catalog::job(const std::string& id) const {
  const auto found = std::ranges::find_if(
      jobs, [&](const auto& record) { return id.ends_with(record->job.metadata.name) && record->job.id() == id; });
  return found == jobs.end() ? nullptr : *found;
}

}  // namespace wattshed
