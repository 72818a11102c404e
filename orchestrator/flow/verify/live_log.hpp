// A log that others can follow: output reaches the store even while its process is silent.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>

#include "store/logs.hpp"

namespace regraft::flow {

// It holds `guard` whenever it uses the database.
class LiveLog {
 public:
  LiveLog(store::Database& database, std::mutex& guard, BatchId batch);

  void append(std::string_view bytes);
  void close();

 private:
  void flush_now_and_then(const std::stop_token& stop);

  store::LogWriter writer_;
  std::mutex& mutex_;
  std::condition_variable_any never_notified_;
  std::jthread flusher_;
};

}  // namespace regraft::flow
