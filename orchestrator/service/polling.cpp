#include "service/polling.hpp"

#include "service/log.hpp"
#include "store/open.hpp"

namespace regraft::service {

void poll_database(const Path& file, Wakeup& wakeup, const Cancel& stop,
                   const std::function<bool(store::Database&)>& step) {
  std::optional<store::Database> database;
  std::uint64_t heard = 0;
  while (!stop.requested()) {
    try {
      if (!database) database.emplace(store::open(file));
      if (!step(*database)) wakeup.wait(heard, Duration(500));
    } catch (const std::exception& problem) {
      log(Level::kError, "database", {{"error", problem.what()}});
      if (!stop.sleep(kTroublePause)) return;
    }
  }
}

}  // namespace regraft::service
