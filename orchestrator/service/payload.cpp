#include "service/payload.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "dashboard/url.hpp"

namespace regraft::service {
namespace {

template <class Value>
struct PayloadField {
  std::string_view path;
  Value Payload::* member;
};

constexpr auto kTextFields = std::to_array<PayloadField<std::string>>({
    {"/repository/full_name", &Payload::repo},
    {"/action", &Payload::action},
    {"/sender/login", &Payload::sender},
    {"/ref", &Payload::ref},
    {"/comment/user/login", &Payload::comment_author},
    {"/comment/body", &Payload::comment_body},
    {"/check_run/name", &Payload::check_name},
    {"/check_run/head_sha", &Payload::check_commit},
});

constexpr auto kNumberFields = std::to_array<PayloadField<std::int64_t>>({
    {"/pull_request/number", &Payload::number},
    {"/issue/number", &Payload::number},
    {"/comment/id", &Payload::comment_id},
});

class PayloadReader final : public nlohmann::json_sax<Json> {
 public:
  explicit PayloadReader(Payload& payload) : payload_(payload) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*negative*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool string(string_t& value) override { return keep(kTextFields, value); }
  bool number_unsigned(number_unsigned_t value) override {
    return !std::in_range<std::int64_t>(value) ||
           keep(kNumberFields, static_cast<std::int64_t>(value));
  }

  bool start_object(std::size_t /*size*/) override { return descend(); }
  bool start_array(std::size_t /*size*/) override { return descend(); }
  bool end_object() override { return ascend(); }
  bool end_array() override { return ascend(); }

  bool key(string_t& name) override {
    path_.resize(starts_.back());
    path_ += contains(name, "/") ? "?" : name;  // A slash must not pass for nesting.
    return true;
  }

  bool parse_error(std::size_t at, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    throw input_error("the payload is not valid JSON, at byte {}", at);
  }

 private:
  template <class Fields, class Value>
  bool keep(const Fields& fields, const Value& value) {
    for (const auto& field : fields) {
      if (field.path == path_) payload_.*field.member = value;
    }
    return true;
  }

  bool descend() {
    if (std::ssize(starts_) == kMaxJsonDepth) {
      throw input_error("the payload nests deeper than {}", kMaxJsonDepth);
    }
    path_ += '/';
    starts_.push_back(path_.size());
    return true;
  }

  bool ascend() {
    path_.resize(starts_.back() - 1);
    starts_.pop_back();
    return true;
  }

  Payload& payload_;
  std::string path_;
  std::vector<std::size_t> starts_;  // Where each level's key begins in `path_`.
};

Payload read_json_payload(std::string_view json) {
  Payload payload;
  PayloadReader reader(payload);
  if (!trim(json).starts_with('{') || !Json::sax_parse(json, &reader)) {
    throw input_error("the payload is not a JSON object");
  }
  return payload;
}

}  // namespace

Payload read_payload(std::string_view body) {
  // The form is what GitHub sends unless the hook's content type is changed.
  if (!body.starts_with("payload=")) return read_json_payload(body);
  const std::string query = "?" + std::string(body.substr(0, body.find('&')));
  return read_json_payload(dashboard::Url::parse(query).get("payload"));
}

}  // namespace regraft::service
