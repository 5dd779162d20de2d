#pragma once

#include <filesystem>
#include <memory>

#include "store/store.h"

namespace wattshed {

constexpr int kSchemaVersion = 1;

/// Opens or makes `folder`/wattshed.db, and holds the folder against any other controller. Throws StoreError, and
/// leaves the file as it is, if that is damaged, foreign or from a newer version.
std::unique_ptr<Store> openSqliteStore(const std::filesystem::path& folder);

/// The same store with nothing on disk, for emulated runs.
std::unique_ptr<Store> openMemoryStore();

}  // namespace wattshed
