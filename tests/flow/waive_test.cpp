#include "flow/waive/waive.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace regraft::flow {
namespace {

TEST(Waive, AnUnknownRunLeavesNoDatabase) {
  const TempDir folder;
  store::LazyDatabase store(folder.path() / "regraft.db");
  EXPECT_THROW(static_cast<void>(waive(store, {.run = 1, .author = "ann", .reason = "why"})),
               Error);
  EXPECT_EQ(store.find(), nullptr);
}

}  // namespace
}  // namespace regraft::flow
