// libFuzzer's way in. WATTSHED_PARSER names the parser.
#include <cstdint>
#include <cstdlib>

#include "model/input_error.h"
#include "tests/fuzz/parsers.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const char* const name = std::getenv("WATTSHED_PARSER");  // NOLINT(concurrency-mt-unsafe): one thread.
  static const wattshed::Parser parse = wattshed::parsers().at(name != nullptr ? name : "manifests");
  try {
    parse({reinterpret_cast<const char*>(bytes), size});
  } catch (const wattshed::InputError&) {
    return 0;
  }
  return 0;
}
