#include <gtest/gtest.h>

#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "protocol/clipped_log.hpp"
#include "protocol/codec.hpp"
#include "protocol/frames.hpp"
#include "protocol/mask.hpp"

namespace regraft::protocol {
namespace {

std::string refusal_of(const std::string& bytes) {
  FrameReader reader(true);
  reader.feed(bytes);
  try {
    while (reader.next()) {
    }
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Frames, SurviveABannerAndAnySplit) {
  const std::vector<std::string> payloads = {"", std::string("a\0\n\xF7", 4),
                                             std::string(kMaxFrameBytes, 'x'),
                                             std::string(2 * kMaxFrameBytes + 1, 'y')};
  std::string stream = "Welcome!\nno line break" + greeting();
  for (const std::string& payload : payloads) stream += to_frames(7, payload);

  std::mt19937 random(1);
  FrameReader reader(true);
  std::vector<std::string> received;
  for (std::size_t at = 0; at < stream.size();) {
    const std::size_t size = at < 200 ? 1 : 1 + random() % 70'000;
    reader.feed(std::string_view(stream).substr(at, size));
    at += size;
    while (auto message = reader.next()) {
      EXPECT_EQ(message->type, 7);
      received.push_back(std::move(message->payload));
    }
  }
  EXPECT_TRUE(received == payloads);
}

TEST(Frames, NameWhatIsWrongWithAPipe) {
  std::string bent = to_frames(1, "abc");
  bent[4] = 1;
  EXPECT_TRUE(contains(refusal_of(greeting() + "You have mail\n"),
                       "garbage on the pipe: \"You have mail\""));
  EXPECT_TRUE(contains(refusal_of(greeting() + bent), "garbage"));
  EXPECT_TRUE(contains(refusal_of("regraft-worker protocol 999 version 9.0\n"),
                       "protocol 999 version 9.0"));
  EXPECT_TRUE(contains(refusal_of(replace_all(greeting(), "\n", "\r\n")), "terminal"));
  EXPECT_TRUE(contains(refusal_of(std::string(kMaxBannerBytes + 1, 'y')), "no worker's greeting"));
  EXPECT_EQ(refusal_of(greeting() + to_frames(1, "abc")), "accepted");
}

TEST(Codec, ReturnsWhatWentIn) {
  using Value = std::map<std::string, std::vector<std::optional<std::int64_t>>>;
  const Value value = {{"", {}},
                       {std::string("\0\xFF", 2), {0, -1, 127, 128, std::nullopt, INT64_MAX}}};
  EXPECT_EQ(decode<Value>(encode(value)), value);
}

TEST(Codec, RefusesWhatIsCutShortOrClaimsTooMuch) {
  using Value = std::vector<std::string>;
  const std::string bytes = encode(Value{"one", "two"});
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(static_cast<void>(decode<Value>(bytes.substr(0, size))), Error);
  }
  EXPECT_THROW(static_cast<void>(decode<Value>(bytes + "x")), Error);
  EXPECT_THROW(static_cast<void>(decode<Value>(encode(std::uint64_t{1} << 60U))), Error);
}

TEST(Masker, FindsASecretHoweverItIsSplit) {
  const std::string text = "abab ababcabab hunter2-long hunter2 hunter";
  for (std::size_t size = 1; size <= text.size(); ++size) {
    Masker masker({"hunter2", "ababcabab", "hunter2-long"});
    std::string masked;
    for (std::size_t at = 0; at < text.size(); at += size)
      masked += masker.feed(text.substr(at, size));
    EXPECT_EQ(masked + masker.finish(), "abab *** *** *** hunter") << size;
  }
}

TEST(Masker, HoldsBackNothingThatIsSettled) {
  EXPECT_EQ(Masker({"secret"}).feed("a line\n"), "a line\n");
}

TEST(Masker, TellsSecretsByTheirNames) {
  const std::map<std::string, std::string> environment = {{"AWS_SECRET_ACCESS_KEY", "0123456789"},
                                                          {"HOOK", "abcd"},
                                                          {"KEYBOARD", "international"},
                                                          {"SSH_KEY", "/home/me/key"},
                                                          {"TLS_KEY", "first line\nsecond line\n"},
                                                          {"USE_TOKEN", "true"}};
  EXPECT_EQ(secrets_in(environment, {"HOOK"}),
            (std::vector<std::string>{"0123456789", "abcd", "first line", "second line"}));
}

TEST(ClippedLog, KeepsHeadAndTail) {
  ClippedLog log(4);
  log.append("01234567");
  EXPECT_EQ(log.text(), "01234567");
  for (const char* piece : {"89", "abcdefghijk", "l"}) log.append(piece);
  EXPECT_EQ(log.text(), "0123\n[14 bytes left out]\nijkl");
}

}  // namespace
}  // namespace regraft::protocol
