// The loop of a background thread that finds its work in the database.
#pragma once

#include <functional>

#include "base/cancel.hpp"
#include "base/files.hpp"
#include "service/work_queue.hpp"
#include "store/database.hpp"

namespace regraft::service {

inline constexpr Duration kTroublePause = std::chrono::seconds(2);

// Calls `step` until `stop`: at once while it returns true, else at a wakeup or half a
// second has passed. What it throws is logged, and it is called again.
void poll_database(const Path& file, Wakeup& wakeup, const Cancel& stop,
                   const std::function<bool(store::Database&)>& step);

}  // namespace regraft::service
