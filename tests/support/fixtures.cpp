#include "tests/support/fixtures.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace wattshed {
namespace {

Manifests manifestsOf(const std::string& text) {
  Manifests manifests;
  manifests.read(text, "test.yaml");
  return manifests;
}

}  // namespace

std::string manifestOf(const std::string& kind, const std::string& name, const std::string& spec) {
  std::string text = fmt::format("apiVersion: {}\nkind: {}\nmetadata: {{name: {}}}\nspec:\n", kApiVersion, kind, name);
  std::istringstream lines(spec);
  for (std::string line; std::getline(lines, line);) text += "  " + line + "\n";
  return text;
}

Fleet fleetOf(const std::string& spec) { return *manifestsOf(manifestOf("Fleet", "fleet", spec)).fleet; }

StreamJob jobOf(const std::string& spec, const std::string& name) {
  return manifestsOf(manifestOf("StreamJob", name, spec)).jobs.at(0);
}

std::string sourceFile(const std::string& path) {
  const std::ifstream file(std::filesystem::path(WATTSHED_SOURCE_DIR) / path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

Manifests example(const std::string& name) { return manifestsOf(sourceFile("examples/" + name + ".yaml")); }

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "(nothing thrown)";
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "wattshed-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a scratch folder");
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& text) const {
  std::ofstream(path_ / name) << text;
  return path_ / name;
}

}  // namespace wattshed
