// HTTP/1.1 on one thread, with limits on headers, bodies, connections and idle time.
// Boost.Beast, which is slow to compile, stays in this header's source file.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/time.hpp"
#include "service/http/message.hpp"

namespace regraft::service {

inline constexpr std::size_t kMaxHeaderBytes = std::size_t{32} << 10U;
// Large bodies in memory at once; past it they get 503. Small ones are always read.
inline constexpr std::size_t kMaxBufferedBytes = std::size_t{256} << 20U;

struct ServerOptions {
  std::string host;
  std::string port;  // "0": any that is free.
  std::size_t max_connections = 0;
  Duration idle_timeout{};
  // These two are called on the network's thread, and must not throw.
  std::function<Admission(const Request&)> admit{};
  std::function<void(int status, double seconds)> on_answered{};
};

class Server {
 public:
  // Listens. An address that cannot be had is an Error.
  explicit Server(ServerOptions options);
  ~Server();

  [[nodiscard]] std::string address() const;  // HOST:PORT, as bound.
  [[nodiscard]] bool on_loopback() const;

  // Serves until drained.
  void run();
  // From any thread: accepts no more, and gives requests in progress `limit` to finish.
  void drain(Duration limit);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace regraft::service
