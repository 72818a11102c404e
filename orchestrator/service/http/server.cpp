#include "service/http/server.hpp"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <list>

#include "base/error.hpp"
#include "base/text.hpp"

namespace regraft::service {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using Instant = std::chrono::steady_clock::time_point;

constexpr std::size_t kStepBytes = std::size_t{64} << 10U;  // Each must move within the time-out.
constexpr std::size_t kSmallBodyBytes = std::size_t{256} << 10U;
constexpr Duration kLinger = std::chrono::seconds(5);
constexpr Duration kAcceptPause{100};

std::string response_head(const Response& response, bool keep_alive) {
  const auto reason = http::obsolete_reason(http::int_to_status(response.status));
  std::string head =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Length: {}\r\nConnection: {}\r\n", response.status,
                  std::string(reason), response.body.size(), keep_alive ? "keep-alive" : "close");
  std::map<std::string, std::string> headers = {{"X-Content-Type-Options", "nosniff"}};
  if (!response.content_type.empty()) headers["Content-Type"] = response.content_type;
  headers.insert(response.headers.begin(), response.headers.end());
  for (auto& [name, value] : headers) {
    std::erase_if(value, [](char letter) { return letter == '\r' || letter == '\n'; });
    head += fmt::format("{}: {}\r\n", name, value);
  }
  return head + "\r\n";
}

}  // namespace

class Connection;

struct Server::State {
  ServerOptions options;
  asio::io_context context{1};
  Tcp::acceptor acceptor{context};
  Tcp::endpoint endpoint{};
  asio::steady_timer timer{context};
  std::list<std::shared_ptr<Connection>> connections{};  // The one heard from longest ago first.
  std::size_t buffered_bytes = 0;
  bool draining = false;

  void accept();
  void make_room();
  void stop_if_drained();
};

// Lives on the network's thread. The server's list owns it until `close`.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  enum class Phase { kIdle, kReading, kWorking, kWriting, kClosed };

  Connection(Server::State& server, Tcp::socket socket)
      : server_(server), socket_(std::move(socket)), deadline_(server.context) {}

  [[nodiscard]] Phase phase() const { return phase_; }

  void start() {
    place_ = server_.connections.insert(server_.connections.end(), shared_from_this());
    read_header();
  }

  void close() {
    if (std::exchange(phase_, Phase::kClosed) == Phase::kClosed) return;
    const auto self = shared_from_this();
    ErrorCode ignored;
    socket_.close(ignored);
    deadline_.cancel();
    release_budget();
    server_.connections.erase(place_);
    server_.stop_if_drained();
  }

 private:
  using Step = void (Connection::*)(ErrorCode);

  // One type of handler for every operation keeps Beast's instantiations few.
  auto then(Step step) {
    return [self = shared_from_this(), step](ErrorCode error, std::size_t /*bytes*/) {
      try {
        if (self->phase_ != Phase::kClosed) ((*self).*step)(error);
      } catch (const std::bad_alloc&) {
        self->close();  // One request must not end the service.
      }
    };
  }

  void enter(Phase phase, Duration limit) {
    phase_ = phase;
    server_.connections.splice(server_.connections.end(), server_.connections, place_);
    deadline_.expires_after(limit);
    deadline_.async_wait([self = shared_from_this()](ErrorCode /*error*/) {
      if (self->deadline_.expiry() <= std::chrono::steady_clock::now()) self->close();
    });
  }

  void read_header() {
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());  // The route sets its own.
    enter(Phase::kIdle, server_.options.idle_timeout);
    http::async_read_header(socket_, buffer_, *parser_, then(&Connection::on_header));
  }

  void on_header(ErrorCode error) {
    started_ = std::chrono::steady_clock::now();
    if (error) return on_bad_request(error);
    const auto& head = parser_->get();
    request_ = {std::string(head.method_string()), std::string(head.target())};
    for (const auto& field : head) {
      request_.headers[to_lower(std::string(field.name_string()))] = std::string(field.value());
    }
    admission_ = server_.options.admit(request_);
    if (admission_.answer) return send(*admission_.answer);
    const std::uint64_t length = parser_->content_length().value_or(0);
    if (length > admission_.body_limit) return refuse_large_body();
    request_.body.reserve(std::min<std::uint64_t>(length, kSmallBodyBytes));  // A claim is cheap.
    if (parser_->is_done() || to_lower(request_.header("expect")) != "100-continue") {
      return read_body();
    }
    output_ = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(socket_, asio::buffer(output_), then(&Connection::on_continue));
  }

  void on_continue(ErrorCode error) { error ? close() : read_body(); }

  void on_bad_request(ErrorCode error) {
    const bool peer_left =
        error == http::error::end_of_stream || error == http::error::partial_message;
    if (peer_left || error.category() != make_error_code(http::error::bad_method).category()) {
      return close();
    }
    if (error == http::error::header_limit) {
      return send(error_response(431, "the request's headers are over 32 KiB"));
    }
    send(error_response(400, "not valid HTTP: " + error.message()));
  }

  void read_body() {
    if (parser_->is_done()) return hand_over();
    const std::size_t held = request_.body.size();
    const std::size_t step = std::min<std::uint64_t>(
        kStepBytes, parser_->content_length_remaining().value_or(kStepBytes));
    if (held >= kSmallBodyBytes) {
      if (server_.buffered_bytes + step > kMaxBufferedBytes) {
        return send(error_response(503, "too many large requests at once; try again shortly"));
      }
      server_.buffered_bytes += step;
      charged_ += step;
    }
    buffer_.reserve(kStepBytes);  // Beast reads no more at once than the buffer already holds.
    request_.body.resize(held + step);
    parser_->get().body() = {.data = request_.body.data() + held, .size = step};
    enter(Phase::kReading, server_.options.idle_timeout);
    http::async_read(socket_, buffer_, *parser_, then(&Connection::on_body));
  }

  void on_body(ErrorCode error) {
    if (error && error != http::error::need_buffer) return on_bad_request(error);
    request_.body.resize(request_.body.size() - parser_->get().body().size);
    request_.body.size() > admission_.body_limit ? refuse_large_body() : read_body();
  }

  void refuse_large_body() {
    send(error_response(413, fmt::format("the body is over {} bytes", admission_.body_limit)));
  }

  void hand_over() {
    enter(Phase::kWorking, std::chrono::hours(1));
    const Reply reply = [&context = server_.context, weak = weak_from_this()](Response response) {
      asio::post(context, [weak, answer = std::move(response)] {
        const auto self = weak.lock();
        if (self && self->phase_ == Phase::kWorking) self->send(answer);
      });
    };
    admission_.handle(std::exchange(request_, {}), reply);
  }

  void send(const Response& response) {
    const bool read_whole = parser_->is_header_done() && parser_->is_done();
    keep_alive_ = read_whole && parser_->keep_alive() && !server_.draining;
    lingers_ = !read_whole;
    output_ = response_head(response, keep_alive_);
    if (parser_->get().method() != http::verb::head) output_ += response.body;
    written_ = 0;
    std::string().swap(request_.body);
    release_budget();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started_;
    server_.options.on_answered(response.status, took.count());
    write_more({});
  }

  void write_more(ErrorCode error) {
    if (error) return close();
    if (written_ == output_.size()) return after_response();
    const auto step = asio::buffer(asio::buffer(output_) + written_, kStepBytes);
    written_ += step.size();
    enter(Phase::kWriting, server_.options.idle_timeout);
    asio::async_write(socket_, step, then(&Connection::write_more));
  }

  void after_response() {
    std::string().swap(output_);
    if (keep_alive_ && !server_.draining) return read_header();
    if (!lingers_) return close();
    // Closing on unread bytes would reset the connection before the client has read our refusal.
    ErrorCode ignored;
    socket_.shutdown(Tcp::socket::shutdown_send, ignored);
    output_.resize(kStepBytes);
    enter(Phase::kIdle, kLinger);
    discard({});
  }

  void discard(ErrorCode error) {
    error ? close() : socket_.async_read_some(asio::buffer(output_), then(&Connection::discard));
  }

  void release_budget() { server_.buffered_bytes -= std::exchange(charged_, 0); }

  Server::State& server_;
  Tcp::socket socket_;
  asio::steady_timer deadline_;
  std::list<std::shared_ptr<Connection>>::iterator place_;
  Phase phase_ = Phase::kIdle;
  boost::beast::flat_buffer buffer_{2 * kStepBytes};
  std::optional<http::request_parser<http::buffer_body>> parser_;
  Request request_;
  Admission admission_;
  Instant started_;
  std::size_t charged_ = 0;  // To the server's `buffered_bytes`.
  std::string output_;
  std::size_t written_ = 0;
  bool keep_alive_ = false;
  bool lingers_ = false;
};

void Server::State::accept() {
  if (draining) return;
  acceptor.async_accept([this](ErrorCode error, Tcp::socket socket) {
    if (draining) return;
    if (error) {  // Out of descriptors, most likely.
      make_room();
      timer.expires_after(kAcceptPause);
      timer.async_wait([this](ErrorCode /*error*/) { accept(); });
      return;
    }
    socket.set_option(Tcp::no_delay(true), error);
    if (connections.size() >= options.max_connections) make_room();
    if (connections.size() < options.max_connections) {
      std::make_shared<Connection>(*this, std::move(socket))->start();
    }
    accept();
  });
}

// Idle and slow clients must not lock the forge out.
void Server::State::make_room() {
  const auto stalest = std::ranges::find_if(connections, [](const auto& connection) {
    return connection->phase() != Connection::Phase::kWorking;
  });
  if (stalest != connections.end()) (*stalest)->close();
}

void Server::State::stop_if_drained() {
  if (draining && connections.empty()) context.stop();
}

Server::Server(ServerOptions options) : state_(std::make_unique<State>(std::move(options))) {
  const ServerOptions& wanted = state_->options;
  try {
    const auto found = Tcp::resolver(state_->context).resolve(wanted.host, wanted.port);
    const Tcp::endpoint endpoint = found.begin()->endpoint();
    state_->acceptor.open(endpoint.protocol());
    state_->acceptor.set_option(Tcp::acceptor::reuse_address(true));
    state_->acceptor.bind(endpoint);
    state_->acceptor.listen();
    state_->endpoint = state_->acceptor.local_endpoint();
  } catch (const boost::system::system_error& error) {
    throw external_error("cannot listen on {}:{}: {}; choose another address with --listen",
                         wanted.host, wanted.port, error.code().message());
  }
}

Server::~Server() = default;

std::string Server::address() const {
  const std::string host = state_->endpoint.address().to_string();
  return fmt::format("{}:{}", contains(host, ":") ? "[" + host + "]" : host,
                     state_->endpoint.port());
}

bool Server::on_loopback() const { return state_->endpoint.address().is_loopback(); }

void Server::run() {
  state_->accept();
  state_->context.run();
}

void Server::drain(Duration limit) {
  asio::post(state_->context, [&state = *state_, limit] {
    state.draining = true;
    ErrorCode ignored;
    state.acceptor.close(ignored);
    state.timer.expires_after(limit);
    state.timer.async_wait([&state](ErrorCode /*error*/) { state.context.stop(); });
    for (const auto& connection : std::list(state.connections)) {
      if (connection->phase() == Connection::Phase::kIdle) connection->close();
    }
    state.stop_if_drained();
  });
}

}  // namespace regraft::service
