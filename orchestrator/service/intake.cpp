#include "service/intake.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "service/log.hpp"

namespace regraft::service {
namespace {

constexpr std::size_t kMaxBatch = 256;
constexpr std::size_t kMaxEnvelopeBytes = 100;

std::vector<const WebhookSecret*> repos_that_signed(const forge::Provider& forge,
                                                    const Request& request,
                                                    const std::vector<WebhookSecret>& secrets) {
  std::vector<const WebhookSecret*> repos;
  std::map<std::string_view, bool> matches;  // An App's repositories share one secret.
  for (const WebhookSecret& repo : secrets) {
    const std::string& secret = repo.secret;
    if (!matches.contains(secret)) {
      matches[secret] = forge.is_signed(request.headers, request.body, secret);
    }
    if (matches[secret]) repos.push_back(&repo);
  }
  return repos;
}

Response accepted() { return json_response(202, R"({"accepted":true})"); }

Response not_stored(const std::exception& error) {
  log(Level::kError, "delivery_not_stored", {{"error", error.what()}});
  return error_response(503, "the delivery could not be stored");
}

}  // namespace

std::string webhook_secret(const config::SiteRepo& repo) {
  if (repo.webhook_secret_env.empty()) {
    throw input_error("{} has no `webhook_secret_env` in the site file", repo.name);
  }
  std::string secret = environment_variable(repo.webhook_secret_env).value_or("");
  secret.erase(secret.find_last_not_of("\r\n") + 1);  // As a file or a pasted line leaves it.
  if (trim(secret).empty()) {
    throw input_error("{} is unset; it should hold the webhook secret of {}",
                      repo.webhook_secret_env, repo.name);
  }
  return secret;
}

std::variant<store::Delivery, Response> screen_delivery(const forge::Provider& forge,
                                                        Request request,
                                                        const std::vector<WebhookSecret>& secrets) {
  const auto signers = repos_that_signed(forge, request, secrets);
  if (signers.empty()) return error_response(401, "the signature matches no webhook secret");
  const auto [event, id] = forge.read_envelope(request.headers);
  if (event.empty()) return error_response(400, "no header names the event");
  forge::Webhook webhook;
  try {
    webhook = forge.decode(event, request.body);
  } catch (const Error& error) {
    return error_response(400, error.what());
  }
  // An App or an organisation also hears of events that belong to no repository.
  if (webhook.repo.empty()) return accepted();
  auto repo = std::ranges::find_if(signers, [&](const WebhookSecret* signer) {
    return to_lower(signer->repo) == to_lower(webhook.repo);
  });
  if (repo == signers.end() && webhook.repo_id != 0) {
    repo = std::ranges::find_if(signers, [&](const WebhookSecret* signer) {
      return signer->repo_id && signer->repo_id() == webhook.repo_id;
    });
  }
  if (repo == signers.end()) {
    return error_response(401, "no repository of that name has this secret in the site file");
  }
  return store::Delivery{(*repo)->repo, id.substr(0, kMaxEnvelopeBytes),
                         event.substr(0, kMaxEnvelopeBytes), std::move(request.body)};
}

Intake::Intake(std::vector<WebhookSecret> secrets, store::Inbox& inbox, Metrics& metrics,
               Wakeup& stored)
    : secrets_(std::move(secrets)),
      inbox_(inbox),
      metrics_(metrics),
      stored_(stored),
      screener_([this] {
        for (auto next = arrived_.take(1); !next.empty(); next = arrived_.take(1)) {
          screen(std::move(next.front()));
        }
      }),
      writer_([this] {
        for (auto batch = screened_.take(kMaxBatch); !batch.empty();
             batch = screened_.take(kMaxBatch)) {
          store_batch(std::move(batch));
        }
      }) {}

Intake::~Intake() {
  arrived_.close();
  screened_.close();
}

void Intake::screen(Arrival arrival) {
  try {
    auto screened = screen_delivery(*arrival.forge, std::move(arrival.request), secrets_);
    if (auto* delivery = std::get_if<store::Delivery>(&screened)) {
      return screened_.push({store::PackedDelivery(std::move(*delivery)), arrival.reply});
    }
    const Response& answer = std::get<Response>(screened);
    const bool refused = answer.status != accepted().status;
    metrics_.count_delivery(refused ? "refused" : "ignored");
    if (refused) {
      log(Level::kWarning, "delivery_refused", {{"answer", std::string(trim(answer.body))}});
    }
    arrival.reply(answer);
  } catch (const std::exception& error) {
    metrics_.count_delivery("failed");
    arrival.reply(not_stored(error));
  }
}

void Intake::store_batch(std::vector<Screened> batch) {
  Response answer = accepted();
  try {
    std::vector<store::PackedDelivery> deliveries;
    deliveries.reserve(batch.size());
    for (Screened& each : batch) deliveries.push_back(std::move(each.delivery));
    inbox_.add(deliveries);
    stored_.notify();
  } catch (const std::exception& error) {
    answer = not_stored(error);
  }
  for (const Screened& each : batch) {
    metrics_.count_delivery(answer.status == 202 ? "stored" : "failed");
    each.reply(answer);
  }
}

}  // namespace regraft::service
