// Reading the kernel's small files. One that is absent or cannot be read gives nothing.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace wattshed {

/// Without white space or zero bytes at its end.
std::string firstLineOf(const std::filesystem::path& file);
std::optional<double> numberIn(const std::filesystem::path& file);
/// The entries of a folder whose names start so, in order.
std::vector<std::filesystem::path> entriesOf(const std::filesystem::path& folder, std::string_view prefix = "");

}  // namespace wattshed
