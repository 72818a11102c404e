// Signing in as a GitHub App: its private key signs a JWT, which buys an hour's token for one
// repository. Safe to share between threads.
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

  // Renewed shortly before it expires, or at once when asked.
  [[nodiscard]] std::string token(bool renew);
  [[nodiscard]] std::string login();
  // Whether the installation may write `permission`: "contents", "checks".
  [[nodiscard]] bool may_write(const std::string& permission);
  [[nodiscard]] std::int64_t id();

 private:
  [[nodiscard]] std::string signed_jwt() const;
  void sign_in();
  void ensure_signed_in();

  std::string app_id_;
  std::string private_key_;
  std::string repo_;
  Rest rest_;
  std::mutex mutex_;
  std::string token_;
  UnixTime expires_at_ = 0;
  std::string slug_;
  std::int64_t id_ = 0;
  std::map<std::string, std::string> permissions_;
};

}  // namespace regraft::forge::github
