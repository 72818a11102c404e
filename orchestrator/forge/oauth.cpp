#include "forge/oauth.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/digest.hpp"
#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "forge/replies.hpp"
#include "forge/url.hpp"

namespace regraft::forge {
namespace {

using OauthFields = std::vector<std::pair<std::string_view, std::string_view>>;

constexpr std::size_t kMaxOauthProblemBytes = 300;

std::string oauth_form(const OauthFields& fields) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : fields) {
    if (!value.empty()) pairs.push_back(fmt::format("{}={}", name, percent_encode(value)));
  }
  return join(pairs, "&");
}

HttpReply unless_outage(HttpReply reply, const std::string& server) {
  if (reply.status == 0) throw external_error("cannot reach {}: {}", server, reply.failure);
  if (reply.status >= 500 || reply.status == 429) {
    throw external_error("{} answered with status {}", server, reply.status);
  }
  return reply;
}

// The status cannot be relied on to tell a refusal, so the body is read whatever it is.
std::string oauth_problem(const HttpReply& reply) {
  const Json body = read_error(reply.body);
  std::string problem = text_at(body, "error_description");
  if (problem.empty()) problem = text_at(body, "error");
  if (problem.empty()) problem = fmt::format("status {}", reply.status);
  return std::string(truncate_utf8(problem, kMaxOauthProblemBytes));
}

}  // namespace

std::string pkce_challenge(const std::string& verifier) {
  const std::string hex = sha256_hex(verifier);
  std::string digest;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    digest += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  }
  return to_base64_url(digest);
}

OauthClient::OauthClient(config::SiteSignIn settings, std::string callback_url)
    : settings_(std::move(settings)),
      callback_url_(std::move(callback_url)),
      secret_(trim(environment_variable(settings_.client_secret_env).value_or(""))) {
  if (secret_.empty()) {
    throw input_error("{} is unset; it should hold the client secret for signing in to {}",
                      settings_.client_secret_env, settings_.web_url);
  }
}

std::string OauthClient::authorize_url(const std::string& state,
                                       const std::string& verifier) const {
  // With no scope, GitHub grants only what is public, but Gitea everything.
  const bool is_gitea = settings_.forge == config::ForgeKind::kGitea;
  return settings_.web_url + "/login/oauth/authorize?" +
         oauth_form({{"response_type", "code"},
                     {"client_id", settings_.client_id},
                     {"redirect_uri", callback_url_},
                     {"scope", is_gitea ? "read:user" : ""},
                     {"state", state},
                     {"code_challenge", pkce_challenge(verifier)},
                     {"code_challenge_method", "S256"}});
}

HttpReply OauthClient::redeem(const std::string& code, const std::string& verifier,
                              const Transport& transport) const {
  return unless_outage(
      transport({"POST",
                 settings_.web_url + "/login/oauth/access_token",
                 {"Accept: application/json", "Content-Type: application/x-www-form-urlencoded"},
                 oauth_form({{"grant_type", "authorization_code"},
                             {"client_id", settings_.client_id},
                             {"client_secret", secret_},
                             {"redirect_uri", callback_url_},
                             {"code", code},
                             {"code_verifier", verifier}})}),
      settings_.web_url);
}

std::string OauthClient::login_of(const std::string& code, const std::string& verifier,
                                  const Transport& transport) const {
  const HttpReply grant = redeem(code, verifier, transport);
  const std::string token = text_at(read_error(grant.body), "access_token");
  const auto is_plain = [](unsigned char byte) { return byte > ' ' && byte <= '~'; };
  if (!grant.ok() || token.empty() || !std::ranges::all_of(token, is_plain)) {
    throw input_error("{} refused: {}", settings_.web_url, oauth_problem(grant));
  }
  const HttpReply user =
      unless_outage(transport({"GET",
                               settings_.api_url + "/user",
                               {"Accept: application/json", "Authorization: Bearer " + token}}),
                    settings_.api_url);
  std::string login = text_at(read_error(user.body), "login");
  if (!user.ok() || login.empty()) {
    throw input_error("{} did not say who you are: {}", settings_.api_url, oauth_problem(user));
  }
  return login;
}

void OauthClient::check_credentials(const Transport& transport) const {
  const HttpReply reply = redeem("none", random_hex(32), transport);
  const std::string problem = oauth_problem(reply);
  // Gitea has one error for a wrong code and a wrong secret, and only its words differ.
  if (text_at(read_error(reply.body), "error") != "bad_verification_code" &&
      problem != "client is not authorized") {
    throw input_error("{} refuses the application: {}", settings_.web_url, problem);
  }
}

}  // namespace regraft::forge
