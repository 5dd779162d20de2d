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
/// Reads every --file, and the manifests in each one that is a folder, and prints the warnings if asked.
Manifests readManifests(const Arguments& arguments, bool printWarnings = true);
/// As `readManifests`, into manifests that the caller has prepared.
void readManifestsInto(Manifests& manifests, const Arguments& arguments, bool printWarnings = true);
/// Puts jobs that name no namespace into that of --namespace. One that names another is an error.
void applyNamespace(const Arguments& arguments, Manifests& manifests);

}  // namespace wattshed
