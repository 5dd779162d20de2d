#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "model/manifests.h"

namespace wattshed {

/// The whole file, or standard input for "-". Throws InputError.
std::string readInput(const std::string& path);
/// What messages call that input.
std::string inputName(const std::string& path);

Flag fileFlag(bool required);
/// Reads every --file, and the manifests in each one that is a folder, and prints the warnings.
Manifests readManifests(const Arguments& arguments);

}  // namespace wattshed
