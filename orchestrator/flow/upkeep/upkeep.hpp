// Backing up and pruning the database.
#pragma once

#include <cstdint>
#include <optional>
#include "base/cancel.hpp"
#include "base/files.hpp"
#include "base/progress.hpp"
#include "base/time.hpp"
#include "store/open.hpp"

namespace regraft::flow {

// Returns the copy's size. It appears whole or not at all, and never replaces a file.
std::uintmax_t back_up(store::LazyDatabase& store, const Path& destination);

struct Retention {
  std::optional<Duration> logs;  // Unset: keep for ever.
  std::optional<Duration> runs;
  bool dry_run = false;
};

struct Pruned {
  std::size_t runs = 0;
  std::size_t logs = 0;  // Runs that stay, but lose their logs.
};

// One run a transaction, so that other writers never wait long.
[[nodiscard]] Pruned prune(store::LazyDatabase& store, Progress& progress, const Cancel& cancel,
                           const Retention& retention);

}  // namespace regraft::flow
