#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "cli/files.h"
#include "cli/output.h"
#include "importers/flink.h"
#include "importers/flux.h"
#include "model/job_manifest.h"

namespace wattshed {
namespace {

namespace fs = std::filesystem;

Properties environmentVariables() {
  Properties variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

IncludeFinder includeFinder(const Arguments& arguments) {
  const fs::path beside = fs::path(arguments.text("file")).parent_path();
  std::vector<fs::path> folders;
  for (const std::string& folder : arguments.all("--include-dir")) folders.emplace_back(folder);
  folders.insert(folders.end(), {".", beside, beside / "src/main/resources", "src/main/resources"});
  return [folders](const std::string& name, bool isResource) -> std::optional<SourceFile> {
    for (const fs::path& folder : folders) {
      const fs::path path =
          (folder / (isResource ? fs::path(name).relative_path() : fs::path(name))).lexically_normal();
      std::error_code unreadable;
      if (fs::is_regular_file(path, unreadable)) return SourceFile{path, readInput(fs::absolute(path))};
    }
    return std::nullopt;
  };
}

StreamJob fromFlux(const Arguments& arguments, std::vector<std::string>& warnings) {
  const std::string path = arguments.text("file");
  FluxInput input{.file = {inputName(path), readInput(path)},
                  .fallbackName = path == "-" ? "topology" : fs::path(path).stem().string(),
                  .findInclude = includeFinder(arguments)};
  for (const std::string& file : arguments.all("--properties")) {
    for (const auto& [key, value] : parseProperties(readInput(file), inputName(file))) input.properties[key] = value;
  }
  if (arguments.has("--env")) input.environment = environmentVariables();
  return importFlux(input, warnings);
}

StreamJob fromFlink(const Arguments& arguments, std::vector<std::string>& warnings) {
  const std::string path = arguments.text("file");
  const std::string file = fs::path(path).filename().string();
  const FlinkOptions options{.fallbackName = path == "-" ? "job" : file.substr(0, file.find('.', 1)),
                             .chaining = !arguments.has("--no-chaining")};
  return importFlink(readInput(path), inputName(path), options, warnings);
}

int runImport(const Arguments& arguments) {
  constexpr std::array<std::string_view, 2> kSources{"flux", "flink"};
  constexpr std::array kImporters{fromFlux, fromFlink};
  constexpr std::array<std::string_view, 2> kOutputs{"yaml", "json"};
  const Format format = arguments["--output"].oneOf(kOutputs) == 0 ? Format::Yaml : Format::Json;
  std::vector<std::string> warnings;
  const auto printWarnings = [&] {
    for (const std::string& warning : warnings) fmt::print(stderr, "wattshed: warning: {}\n", printable(warning));
  };
  try {
    const StreamJob job = kImporters.at(arguments["source"].oneOf(kSources))(arguments, warnings);
    printWarnings();
    printDocument(writeJob(job), format);
  } catch (const InputError&) {
    // A missing include is often the cause.
    printWarnings();
    throw;
  }
  return kExitOk;
}

}  // namespace

Command importCommand() {
  return {
      .name = "import",
      .summary = "Turn an engine's description of a job into a StreamJob",
      .notes =
          "Examples:\n"
          "  wattshed import flux topology.yaml --properties prod.properties > job.yaml\n"
          "  flink info job.jar | wattshed import flink - > job.yaml",
      .flags = {{.names = "source", .valueName = "flux|flink", .help = "What kind of file it is", .required = true},
                {.names = "file", .valueName = "FILE", .help = "The file, or - for standard input", .required = true},
                {.names = "--filter,--properties",
                 .valueName = "FILE",
                 .help = "Values for Flux's ${placeholders}; a later file wins",
                 .repeatable = true},
                {.names = "--env", .help = "Take Flux's ${ENV-NAME} from the environment"},
                {.names = "--include-dir",
                 .valueName = "FOLDER",
                 .help = "Look here first for Flux's included files and resources",
                 .repeatable = true},
                {.names = "--no-chaining", .help = "The Flink job runs with operator chaining switched off"},
                {"-o,--output", "yaml|json", "How to print it", "yaml"}},
      .run = runImport};
}

}  // namespace wattshed
