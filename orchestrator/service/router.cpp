#include "service/router.hpp"

#include "service/access.hpp"
#include "service/log.hpp"
#include "store/open.hpp"

namespace regraft::service {
namespace {

constexpr int kReadThreads = 4;
constexpr int kWriteThreads = 2;

Admission answer_now(Response response) { return {.answer = std::move(response)}; }

Admission wrong_method(const std::string& allowed) {
  Response response = error_response(405, "this path takes " + allowed);
  response.headers.emplace_back("Allow", allowed);
  return answer_now(response);
}

// What went wrong inside is for the log: it may name paths and hosts.
Response response_to(const std::exception& problem, std::string_view path) {
  if (const auto* refused = dynamic_cast<const ApiRefusal*>(&problem)) {
    return error_response(refused->status(), refused->what());
  }
  const auto* error = dynamic_cast<const Error*>(&problem);
  if (error != nullptr && error->kind() == Error::Kind::kInput) {
    return error_response(400, error->what());
  }
  log(Level::kError, "request_failed", {{"path", std::string(path)}, {"error", problem.what()}});
  return error_response(500, "the service could not do that; its log says why");
}

}  // namespace

Router::Router(Parts parts)
    : parts_(std::move(parts)), tokens_(store::open(parts_.options.database)) {
  for (int count = 0; count < kReadThreads + kWriteThreads; ++count) {
    threads_.emplace_back([this, count] { work_on(count < kReadThreads ? reads_ : writes_); });
  }
}

Router::~Router() {
  stopping_.request();
  reads_.close();
  writes_.close();
}

void Router::work_on(WorkQueue<Task>& queue) {
  Workspace workspace(parts_.options, quiet_, stopping_);
  for (auto tasks = queue.take(1); !tasks.empty(); tasks = queue.take(1)) {
    std::exchange(tasks.front(), nullptr)(workspace);  // Frees the body before the next wait.
  }
}

Admission Router::on_queue(WorkQueue<Task>& queue, std::size_t body_limit, Handler handler) {
  const auto handle = [&queue, handler = std::move(handler)](Request arrived, Reply reply) {
    queue.push([handler, request = std::move(arrived),
                reply = std::move(reply)](Workspace& workspace) mutable {
      try {
        reply(handler(workspace, request));
      } catch (const std::exception& problem) {
        reply(response_to(problem, request.path()));
      }
    });
  };
  return {.body_limit = body_limit, .handle = handle};
}

Admission Router::admit(const Request& request, bool on_loopback) {
  try {
    return route(request, on_loopback);
  } catch (const std::exception& problem) {
    return answer_now(response_to(problem, request.path()));
  }
}

Admission Router::route(const Request& request, bool on_loopback) {
  const std::string_view path = request.path();
  if (const auto* forge = forge::provider_at(path)) return admit_delivery(*forge, request);
  if (const auto match = match_api("POST", path); match && request.method == "POST") {
    return admit_write(request, *match);
  }
  if (request.method != "GET" && request.method != "HEAD") return wrong_method("GET, HEAD");
  if (path == "/healthz") return answer_now(json_response(200, R"({"status":"ok"})"));
  const config::SiteService& settings = parts_.options.site.service;
  if (settings.read_needs_token) {
    Access access = check_access(tokens_, request, kReadScope);
    if (access.refusal) return answer_now(std::move(*access.refusal));
  } else if (on_loopback && !is_expected_host(request.header("host"), settings.public_url)) {
    return answer_now(error_response(
        421, "to be reached under this host name, set `public_url` in the site file's [service]"));
  }
  return on_queue(reads_, 0,
                  [this](Workspace& workspace, Request& whole) { return read(workspace, whole); });
}

Admission Router::admit_delivery(const forge::Provider& forge, const Request& request) {
  if (request.method != "POST") return wrong_method("POST");
  if (parts_.intake == nullptr) {
    return answer_now(error_response(401, "the site file lists no repository"));
  }
  return {.body_limit = store::kMaxDeliveryBytes,
          .handle = [this, &forge](Request whole, Reply reply) {
            parts_.intake->receive(forge, std::move(whole), std::move(reply));
          }};
}

Admission Router::admit_write(const Request& request, const ApiMatch& match) {
  Access access = check_access(tokens_, request, match.route->scope);
  if (access.refusal) return answer_now(std::move(*access.refusal));
  const auto write = [this, match, token = access.token](Workspace& workspace, Request& whole) {
    Response response = match.route->answer({workspace, whole, match.id, token});
    log(Level::kInfo, "api_write", {{"path", std::string(whole.path())}, {"token", token.name}});
    parts_.jobs_changed.ring();
    return response;
  };
  return on_queue(writes_, match.route->body_limit, write);
}

Response Router::read(Workspace& workspace, Request& request) {
  if (request.path() == "/metrics") {
    const std::int64_t unread = parts_.inbox == nullptr ? 0 : parts_.inbox->count_unread();
    return {200, "text/plain; version=0.0.4; charset=utf-8",
            parts_.metrics.render(store::count_jobs(workspace.database()), unread)};
  }
  if (const auto match = match_api("GET", request.path())) {
    return match->route->answer({workspace, request, match->id, {}});
  }
  return dashboard::respond(workspace.database(), request.target);
}

}  // namespace regraft::service
