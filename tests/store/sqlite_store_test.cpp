#include "store/sqlite_store.h"

#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "store/sqlite.h"
#include "tests/support/fixtures.h"

namespace wattshed {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string bytesOf(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

TEST(SqliteStore, WritesCompareAndSwap) {
  const auto store = openMemoryStore();
  const std::int64_t first = store->write("job", "a'; --", Store::kAbsent, "1");
  EXPECT_THROW(store->write("job", "a'; --", Store::kAbsent, "2"), StoreConflict);
  const std::int64_t second = store->write("job", "a'; --", first, "2");
  EXPECT_THROW(store->remove("job", "a'; --", first), StoreConflict);
  EXPECT_EQ(store->list("job").at(0).body, "2");
  store->remove("job", "a'; --", second);
  EXPECT_GT(store->write("job", "a'; --", Store::kAbsent, "3"), second);
}

TEST(SqliteStore, KeepsOrderAndTheNewestEventsAcrossReopening) {
  const ScratchFolder folder;
  {
    const auto store = openSqliteStore(folder.path() / "new");
    const std::int64_t version = store->write("job", "z", Store::kAbsent, "1");
    store->write("job", "a", Store::kAbsent, "2");
    store->write("job", "z", version, "3");
    store->appendEvents({"1", "2", "3"}, 2);
  }
  const auto store = openSqliteStore(folder.path() / "new");
  EXPECT_THAT(store->list("job"),
              ElementsAre(testing::Field(&StoredObject::body, "3"), testing::Field(&StoredObject::body, "2")));
  EXPECT_THAT(store->events(), ElementsAre("2", "3"));
  EXPECT_THAT(errorOf([&] { openSqliteStore(folder.path() / "new"); }), HasSubstr("another controller is using"));
}

TEST(SqliteStore, LeavesAloneWhatItCannotRead) {
  const auto refusal = [](const std::function<void(const std::string&)>& spoil) {
    const ScratchFolder folder;
    const std::string path = folder.path() / "wattshed.db";
    openSqliteStore(folder.path())->write("job", "a", Store::kAbsent, "1");
    spoil(path);
    const std::string before = bytesOf(path);
    std::string message = errorOf([&] { openSqliteStore(folder.path()); });
    EXPECT_EQ(bytesOf(path), before);
    return message;
  };
  EXPECT_THAT(refusal([](const auto& path) { Database(path).run("PRAGMA user_version = 2"); }),
              HasSubstr("has schema version 2"));
  EXPECT_THAT(refusal([](const auto& path) { Database(path).run("PRAGMA application_id = 1"); }),
              HasSubstr("not a Wattshed database"));
  EXPECT_THAT(refusal([](const auto& path) { std::ofstream(path) << std::string(5000, 'x'); }),
              HasSubstr("not a database"));
  EXPECT_THAT(refusal([](const auto& path) { std::fstream(path).seekp(4096) << std::string(100, 'x'); }),
              testing::AnyOf(HasSubstr("damaged"), HasSubstr("malformed")));
}

}  // namespace
}  // namespace wattshed
