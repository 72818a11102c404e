#include "forge/github/app.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "forge/replies.hpp"
#include "forge/url.hpp"

namespace regraft::forge::github {
namespace {

constexpr UnixTime kClockDriftSeconds = 60;
constexpr UnixTime kJwtSeconds = 540;            // GitHub allows ten minutes.
constexpr UnixTime kRenewalMarginSeconds = 600;  // A token may have to outlast a slow fetch.

using PrivateKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

PrivateKey read_private_key(const std::string& pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), &BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  return {source ? PEM_read_bio_PrivateKey(source.get(), nullptr, no_passphrase, nullptr) : nullptr,
          &EVP_PKEY_free};
}

std::string sign_rs256(const std::string& pem, const std::string& text) {
  const PrivateKey key = read_private_key(pem);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        &EVP_MD_CTX_free);
  std::size_t size = key ? static_cast<std::size_t>(EVP_PKEY_get_size(key.get())) : 0;
  std::vector<unsigned char> signature(size);
  if (!key || !context ||
      EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSignUpdate(context.get(), text.data(), text.size()) != 1 ||
      EVP_DigestSignFinal(context.get(), signature.data(), &size) != 1) {
    throw external_error("OpenSSL cannot sign with the GitHub App's key");
  }
  signature.resize(size);
  return {signature.begin(), signature.end()};
}

RestOptions with_token(RestOptions options, std::function<std::string(bool)> token) {
  options.token = std::move(token);
  return options;
}

}  // namespace

App::App(RestOptions options, std::string app_id, std::string private_key, std::string repo)
    : app_id_(std::move(app_id)),
      private_key_(std::move(private_key)),
      repo_(std::move(repo)),
      rest_(with_token(std::move(options), [this](bool /*renew*/) { return signed_jwt(); })) {
  const PrivateKey key = read_private_key(private_key_);
  if (!key || EVP_PKEY_get_base_id(key.get()) != EVP_PKEY_RSA) {
    throw input_error("the app_key_file of {} is not an unencrypted RSA key in PEM form", repo_);
  }
}

std::string App::signed_jwt() const {
  const Json claims = {
      {"iss", app_id_}, {"iat", now() - kClockDriftSeconds}, {"exp", now() + kJwtSeconds}};
  const std::string text =
      to_base64_url(R"({"alg":"RS256","typ":"JWT"})") + "." + to_base64_url(dump_json(claims));
  return text + "." + to_base64_url(sign_rs256(private_key_, text));
}

bool App::Grant::is_fresh() const { return now() + kRenewalMarginSeconds < expires_at; }

App::Grant App::request_grant(const Json& scope) {
  const Json reply =
      rest_.call({"POST", fmt::format("/app/installations/{}/access_tokens", installation_),
                  dump_json(scope)});
  Grant grant{text_at(reply, "token"), time_at(reply, "expires_at")};
  for (const auto& item : value_at(reply, "permissions").items()) {
    grant.permissions[item.key()] = text_at(item.value(), "");
  }
  return grant;
}

const std::string& App::ensure_read_token() {
  if (!reader_.is_fresh()) reader_ = request_grant({{"permissions", {{"contents", "read"}}}});
  return reader_.token;
}

void App::ensure_signed_in() {
  if (own_.is_fresh()) return;
  const Call call{"GET", "/repos/" + repo_ + "/installation"};
  const HttpReply reply = rest_.send(call);
  if (reply.status == 404)
    throw input_error("GitHub App {} is not installed on {}", app_id_, repo_);
  const Json installation = rest_.parse_reply(call, reply);
  installation_ = integer_at(installation, "id");
  slug_ = text_at(installation, "app_slug");
  id_ = integer_at(installation, "app_id");
  reader_ = {};  // A transfer changes the installation.
  std::string name = repo_;
  if (reply.redirected) {  // GitHub grants nothing under a repository's old name.
    name = text_at(
        rest_.call({.method = "GET", .path = "/repos/" + repo_, .token = ensure_read_token()}),
        "full_name");
  }
  own_ = request_grant({{"repositories", Json::array({name.substr(name.find('/') + 1)})}});
}

std::string App::token(bool renew) {
  const std::scoped_lock lock(mutex_);
  if (renew) own_ = {};
  ensure_signed_in();
  return own_.token;
}

std::string App::read_token() {
  const std::scoped_lock lock(mutex_);
  ensure_signed_in();
  return ensure_read_token();
}

std::string App::login() {
  const std::scoped_lock lock(mutex_);
  ensure_signed_in();
  return slug_ + "[bot]";
}

bool App::may_write(const std::string& permission) {
  const std::scoped_lock lock(mutex_);
  ensure_signed_in();
  return own_.permissions[permission] == "write";
}

std::int64_t App::id() {
  const std::scoped_lock lock(mutex_);
  ensure_signed_in();
  return id_;
}

}  // namespace regraft::forge::github
