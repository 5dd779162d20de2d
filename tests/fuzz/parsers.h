#pragma once

#include <map>
#include <string>
#include <string_view>

namespace wattshed {

/// Reads its input as the program would, and uses what it has read. Bad input is an InputError; any other exception is
/// a fault of ours.
using Parser = void (*)(std::string_view bytes);

/// By the name of its folder in seeds/.
const std::map<std::string, Parser>& parsers();

}  // namespace wattshed
