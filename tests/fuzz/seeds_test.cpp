#include <gmock/gmock.h>

#include "tests/fuzz/parsers.h"
#include "tests/support/fixtures.h"

namespace wattshed {
namespace {

// What a fuzzer once found is kept among the seeds. A name that starts with `bad-` is of input that must be refused.
TEST(FuzzSeeds, AreAcceptedOrRefusedAsBadInput) {
  for (const auto& [name, parse] : parsers()) {
    int accepted = 0;
    const std::string folder = "tests/fuzz/seeds/" + name + "/";
    for (const auto& seed : std::filesystem::directory_iterator(WATTSHED_SOURCE_DIR "/" + folder)) {
      const std::string file = seed.path().filename();
      const std::string bytes = sourceFile(folder + file);
      if (file.starts_with("bad-")) {
        EXPECT_THROW(parse(bytes), InputError) << folder << file;
      } else {
        EXPECT_EQ(errorOf([&, run = parse] { run(bytes); }), "(nothing thrown)") << folder << file;
        ++accepted;
      }
    }
    EXPECT_GT(accepted, 0) << name;
  }
}

}  // namespace
}  // namespace wattshed
