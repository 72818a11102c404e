// Signing in as a GitHub App: its private key signs a JWT, which buys tokens that last an hour.
// Safe to share between threads.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "forge/rest.hpp"

namespace regraft::forge::github {

class App {
 public:
  // `options` needs no token. A key that is not an RSA key in PEM form is an input error.
  App(RestOptions options, std::string app_id, std::string private_key, std::string repo);

  // For our repository alone. Renewed shortly before it expires, or at once when asked.
  [[nodiscard]] std::string token(bool renew);
  // Reads the contents of every repository of the installation, and can do nothing else.
  [[nodiscard]] std::string read_token();
  [[nodiscard]] std::string login();
  // Whether the installation may write `permission`: "contents", "checks".
  [[nodiscard]] bool may_write(const std::string& permission);
  [[nodiscard]] std::int64_t id();

 private:
  struct Grant {
    std::string token{};
    UnixTime expires_at = 0;
    std::map<std::string, std::string> permissions{};

    [[nodiscard]] bool is_fresh() const;
  };

  [[nodiscard]] std::string signed_jwt() const;
  [[nodiscard]] Grant request_grant(const Json& scope);
  [[nodiscard]] const std::string& ensure_read_token();
  void ensure_signed_in();

  std::string app_id_;
  std::string private_key_;
  std::string repo_;
  Rest rest_;
  std::mutex mutex_;
  Grant own_;
  Grant reader_;
  std::int64_t installation_ = 0;
  std::string slug_;
  std::int64_t id_ = 0;
};

}  // namespace regraft::forge::github
