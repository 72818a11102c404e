// Webhooks: check the signature, store the delivery, and only then acknowledge it.
#pragma once

#include <functional>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "config/site_repo.hpp"
#include "forge/provider.hpp"
#include "service/http/message.hpp"
#include "service/metrics.hpp"
#include "service/work_queue.hpp"
#include "store/inbox.hpp"

namespace regraft::service {

struct WebhookSecret {
  std::string repo;
  std::string secret;
  std::function<std::int64_t()> repo_id{};  // 0 while it is unknown. Must not wait.
};

// One that is unset is an input error: unsigned webhooks would let anybody start work.
[[nodiscard]] std::string webhook_secret(const config::SiteRepo& repo);

// What to store, or the answer that takes its place. Nothing is parsed until a secret matches, and
// then that must be the secret of the repository which the payload names, by name or, after a
// rename, by id. No I/O.
[[nodiscard]] std::variant<store::Delivery, Response> screen_delivery(
    const forge::Provider& forge, Request request, const std::vector<WebhookSecret>& secrets);

// One thread screens while another waits for the disk. That one stores all that was screened during
// its last commit in the next, so one sync serves many.
class Intake {
 public:
  Intake(std::vector<WebhookSecret> secrets, store::Inbox& inbox, Metrics& metrics, Wakeup& stored);
  ~Intake();

  void receive(const forge::Provider& forge, Request request, Reply reply) {
    arrived_.push({&forge, std::move(request), std::move(reply)});
  }

 private:
  struct Arrival {
    const forge::Provider* forge;
    Request request;
    Reply reply;
  };

  struct Screened {
    store::PackedDelivery delivery;
    Reply reply;
  };

  void screen(Arrival arrival);
  void store_batch(std::vector<Screened> batch);

  std::vector<WebhookSecret> secrets_;
  store::Inbox& inbox_;
  Metrics& metrics_;
  Wakeup& stored_;
  WorkQueue<Arrival> arrived_;
  WorkQueue<Screened> screened_;
  std::jthread screener_;
  std::jthread writer_;
};

}  // namespace regraft::service
