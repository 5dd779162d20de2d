#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collectors/config.h"
#include "model/fleet.h"
#include "model/stream_job.h"

namespace wattshed {

// Direct scraping knows some subjects from its configuration, and passes them on under these labels.
constexpr auto kGivenNodeLabel = "__node__";
constexpr auto kGivenFromLabel = "__from__";
constexpr auto kGivenToLabel = "__to__";

/// Finds the node, link, job or operator that a series is about. It borrows the configuration and the jobs.
class Directory {
 public:
  Directory(const MatchConfig& match, const Fleet& fleet, const std::vector<const StreamJob*>& jobs);

  /// A node's name; a link's two ends; a job's id; or a job's id and an operator's name.
  using Key = std::pair<std::string, std::string>;
  std::optional<Key> find(Subject subject, const Labels& labels) const;
  /// The labels that `find` looked at, for a message.
  std::string describe(Subject subject, const Labels& labels) const;

 private:
  std::optional<std::string> place(const Labels& labels, const char* given,
                                   const std::vector<std::string>& names) const;
  const StreamJob* job(const Labels& labels) const;

  const MatchConfig& match_;
  /// From every spelling, also in lower case, to a node or a zone.
  std::map<std::string, std::string> places_;
  std::set<std::string> nodes_;
  std::multimap<std::string, const StreamJob*> jobs_;
};

}  // namespace wattshed
