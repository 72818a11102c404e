#include "flow/verify/live_log.hpp"

#include "base/error.hpp"

namespace regraft::flow {

LiveLog::LiveLog(store::Database& database, std::mutex& guard, BatchId batch)
    : writer_(database, batch),
      mutex_(guard),
      flusher_([this](const std::stop_token& stop) { flush_now_and_then(stop); }) {}

void LiveLog::append(std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  writer_.append(bytes);
}

void LiveLog::close() {
  flusher_ = {};
  const std::lock_guard lock(mutex_);
  writer_.flush();
}

void LiveLog::flush_now_and_then(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto stopped = [&] { return stop.stop_requested(); };
  try {
    while (!never_notified_.wait_for(lock, stop, std::chrono::seconds(1), stopped)) writer_.flush();
  } catch (const Error&) {
    return;  // The writer still holds the bytes, so `close` writes them or reports the error.
  }
}

}  // namespace regraft::flow
