#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "model/manifests.h"

namespace wattshed {

/// From the YAML of a manifest's `spec`, which starts on line 5 of "test.yaml".
Fleet fleetOf(const std::string& spec);
StreamJob jobOf(const std::string& spec, const std::string& name = "job");
std::string manifestOf(const std::string& kind, const std::string& name, const std::string& spec);

/// A file of the repository, and the manifests of examples/NAME.yaml.
std::string sourceFile(const std::string& path);
Manifests example(const std::string& name);

/// The message of what `action` throws, or "(nothing thrown)".
std::string errorOf(const std::function<void()>& action);

/// A new folder, removed at the end.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace wattshed
