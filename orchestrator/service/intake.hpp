// Webhooks: check the signature, store the delivery, and only then acknowledge it.
#pragma once

#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "config/site_repo.hpp"
#include "service/http/message.hpp"
#include "service/metrics.hpp"
#include "service/work_queue.hpp"
#include "store/inbox.hpp"

namespace regraft::service {

inline constexpr std::size_t kMaxDeliveryBytes = std::size_t{25} << 20U;

struct WebhookSecret {
  std::string repo;
  std::string secret;
};

// One that is unset is an input error: unsigned webhooks would let anybody start work.
[[nodiscard]] std::string webhook_secret(const config::SiteRepo& repo);

// What to store, or the answer that takes its place. Nothing is parsed until a secret matches, and
// then that must be the secret of the repository which the payload names. No I/O.
[[nodiscard]] std::variant<store::Delivery, Response> screen_delivery(
    Request request, const std::vector<WebhookSecret>& secrets);

// Its thread stores all that arrived during the last commit in the next, so one sync serves many.
class Intake {
 public:
  Intake(std::vector<WebhookSecret> secrets, store::Inbox& inbox, Metrics& metrics,
         Doorbell& stored);
  ~Intake();

  void receive(Request request, Reply reply) {
    queue_.push({std::move(request), std::move(reply)});
  }

 private:
  struct Arrival {
    Request request;
    Reply reply;
  };

  void store_batch(std::vector<Arrival> arrivals);

  std::vector<WebhookSecret> secrets_;
  store::Inbox& inbox_;
  Metrics& metrics_;
  Doorbell& stored_;
  WorkQueue<Arrival> queue_;
  std::jthread thread_;
};

}  // namespace regraft::service
