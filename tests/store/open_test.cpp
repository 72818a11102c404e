#include "store/open.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "base/files.hpp"
#include "support/errors.hpp"

namespace regraft::store {
namespace {

class Opening : public testing::Test {
 protected:
  static Schema schema_of(std::size_t version) {
    std::vector<std::string_view> all = {"CREATE TABLE note (text TEXT) STRICT",
                                         "ALTER TABLE note ADD rank INTEGER DEFAULT 7",
                                         "CREATE TABLE more (a); SELECT * FROM absent"};
    all.resize(version);
    return {"notebook", 1, all};
  }

  [[nodiscard]] std::string bytes() const { return read_file(file, 1'000'000); }

  TempDir folder;
  std::string file = folder.path() / "new/test.db";
};

TEST_F(Opening, MigratesAndKeepsRows) {
  open(file, schema_of(1)).execute("INSERT INTO note VALUES (?)", "it's");
  Database database = open(file, schema_of(2));
  EXPECT_EQ(database.integer("SELECT rank FROM note WHERE text = ?", "it's"), 7);
  EXPECT_EQ(database.integer("SELECT journal_mode = 'wal' FROM pragma_journal_mode"), 1);
}

TEST_F(Opening, AFailedMigrationChangesNothing) {
  std::ignore = open(file, schema_of(1));
  EXPECT_THROW(std::ignore = open(file, schema_of(3)), Error);
  EXPECT_EQ(open(file, schema_of(1)).integer("SELECT count(*) FROM pragma_table_info('note')"), 1);
}

TEST_F(Opening, RefusesANewerFileUntouched) {
  std::ignore = open(file, schema_of(2));
  const std::string before = bytes();
  EXPECT_TRUE(refused([&] { return open(file, schema_of(1)); }, "newer Regraft"));
  EXPECT_EQ(bytes(), before);
}

TEST_F(Opening, RefusesAStrangersFileUntouched) {
  write_file(file, std::string(500, 'x'));
  EXPECT_TRUE(refused([&] { return open(file); }, "not a database"));
  EXPECT_EQ(bytes(), std::string(500, 'x'));

  write_file(file, "");
  Database(file).execute("CREATE TABLE theirs (a)");
  const std::string before = bytes();
  EXPECT_TRUE(refused([&] { return open(file); }, "is not a Regraft database"));
  EXPECT_EQ(bytes(), before);
}

TEST_F(Opening, ManyCanCreateOneFileAtOnce) {
  std::vector<std::jthread> threads(8);
  for (auto& thread : threads) {
    thread =
        std::jthread([&] { open(file, schema_of(2)).execute("INSERT INTO note DEFAULT VALUES"); });
  }
  threads.clear();
  EXPECT_EQ(open(file, schema_of(2)).integer("SELECT count(*) FROM note"), 8);
}

TEST_F(Opening, OnlyCommittedWorkStays) {
  Database database = open(file, schema_of(1));
  Transaction outer(database);
  database.execute("INSERT INTO note VALUES (?)", std::string_view());
  {
    const Transaction abandoned(database);
    database.execute("INSERT INTO note VALUES ('lost')");
  }
  outer.commit();
  EXPECT_EQ(database.integer("SELECT count(*) FROM note"), 1);
  EXPECT_EQ(database.integer("SELECT text = '' FROM note"), 1);
  EXPECT_THROW(database.execute("INSERT INTO note VALUES (?)"), Error);
}

TEST(Database, ANestedTransactionMayRewriteManyPages) {
  const TempDir folder;
  Database database = open(folder.path() / "regraft.db");
  database.execute_script(R"(
      CREATE TABLE wide (x);
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
      INSERT INTO wide SELECT zeroblob(3000) FROM n)");
  Transaction outer(database);
  Transaction inner(database);
  database.execute("UPDATE wide SET x = 1");
  inner.commit();
  outer.commit();
  EXPECT_EQ(database.integer("SELECT sum(x) FROM wide"), 3000);
}

}  // namespace
}  // namespace regraft::store
