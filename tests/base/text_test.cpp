#include "base/text.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/compress.hpp"
#include "base/digest.hpp"
#include "base/encoding.hpp"
#include "base/glob.hpp"
#include "base/json.hpp"
#include "base/time.hpp"
#include "support/errors.hpp"

namespace regraft {
namespace {

using namespace std::literals;
using Views = std::vector<std::string_view>;

TEST(Text, SplitsKeepingEmptyFields) {
  EXPECT_EQ(split("a,,b,", ','), (Views{"a", "", "b", ""}));
  EXPECT_EQ(split("", ','), Views{});
  EXPECT_EQ(split_lines("a\r\n\nb\n"), (Views{"a", "", "b"}));
  EXPECT_EQ(split_words("  a \t b\n"), (Views{"a", "b"}));
  EXPECT_EQ(join({"", "a", ""}, ","), ",a,");
}

TEST(Text, ReadsOnlyWholeIntegers) {
  EXPECT_EQ(parse_integer("-12"), -12);
  for (const auto* bad : {"", "1 ", "1.0", "0x1", "9223372036854775808"}) {
    EXPECT_EQ(parse_integer(bad), std::nullopt) << bad;
  }
}

TEST(Encoding, ReadsFilesAsPeopleSaveThem) {
  const std::string wanted = "a\u00e4\U0001F600";
  EXPECT_EQ(decode_text("\xEF\xBB\xBF" + wanted, "f"), wanted);
  EXPECT_EQ(decode_text("\xFF\xFE\x61\0\xE4\0\x3D\xD8\0\xDE"s, "f"), wanted);
  EXPECT_EQ(decode_text("\xFE\xFF\0\x61\0\xE4\xD8\x3D\xDE\0"s, "f"), wanted);
  EXPECT_EQ(decode_text("a\0b\0"s, "f"), "ab");
  EXPECT_EQ(decode_text("\0a\0b"s, "f"), "ab");
}

TEST(Encoding, NamesDamagedText) {
  EXPECT_TRUE(
      refused([] { return decode_text("\xFF\xFE\x61", "f"); }, "f: its UTF-16 text is cut"));
  EXPECT_TRUE(refused([] { return decode_text("\xFF\xFE\0\xDC\x61\0"s, "f"); }, "damaged UTF-16"));
  EXPECT_TRUE(refused([] { return decode_text("\xFF\xFE\0\0"s, "f"); }, "UTF-32"));
}

TEST(Encoding, MendsAndCutsBetweenCharacters) {
  EXPECT_EQ(to_valid_utf8("\xE4 \u00e4"), "\u00e4 \u00e4");
  for (const auto* bad : {"\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    EXPECT_FALSE(is_utf8(bad));
    EXPECT_TRUE(is_utf8(to_valid_utf8(bad)));
    for (std::size_t before = 0; before <= 16; ++before) {
      EXPECT_FALSE(is_utf8(std::string(before, 'a') + bad + "and more")) << before;
      EXPECT_TRUE(is_utf8(std::string(before, 'a') + "\u20ac and more")) << before;
    }
  }
  EXPECT_EQ(truncate_utf8("a\u20ac", 3), "a");
  EXPECT_EQ(printable("\x1b[2J\x9b\ta\r\n"), "\uFFFD[2J\uFFFD\ta\n");
}

TEST(Time, ReadsAndWritesDurations) {
  EXPECT_EQ(parse_duration("1h30m"), 90min);
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  for (const auto* bad : {"", "10", "m", "1.5h", "1,5h", "-1s", "99999999999999999d"}) {
    EXPECT_EQ(parse_duration(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(format_duration(1550ms), "1.5s");
  EXPECT_EQ(format_duration(125s), "2m05s");
  EXPECT_EQ(format_duration(48h), "2d");
  EXPECT_EQ(format_time(1'700'000'000), "2023-11-14T22:13:20Z");
}

TEST(Glob, StarsKeepToOneFolder) {
  EXPECT_TRUE(glob_match("*.md", "README.md"));
  EXPECT_FALSE(glob_match("*.md", "docs/a.md"));
  EXPECT_TRUE(glob_match("**/*.md", "README.md"));
  EXPECT_TRUE(glob_match("a/**/b?.c", "a/x/y/b1.c"));
  EXPECT_TRUE(glob_match("./docs/", "docs/x/a.md"));
  for (const char* root : {"./", "/"}) EXPECT_TRUE(glob_match(root, "a/b.c")) << root;
  EXPECT_FALSE(glob_match("docs/**", "docs2/a.md"));
  EXPECT_FALSE(
      glob_match(replace_all(std::string(40, '.'), ".", "a*") + "b", std::string(99, 'a')));
}

TEST(Digest, MatchesPublishedVectors) {
  EXPECT_EQ(sha256_hex("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(hmac_sha256_hex("It's a Secret to Everybody", "Hello, World!"),
            "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17");
  EXPECT_FALSE(equal_in_constant_time("ab", "a"));
}

TEST(Compress, RoundTripsWithinALimit) {
  const std::string text(1000, 'x');
  const std::string frame = compress(text);
  EXPECT_EQ(decompress(frame, 1000), text);
  EXPECT_THROW(std::ignore = decompress(frame, 999), Error);
  EXPECT_THROW(std::ignore = decompress(frame.substr(0, frame.size() - 1), 1000), Error);
}

TEST(Json, StaysValidAndShallow) {
  EXPECT_EQ(dump_json({{"path", "\xE4.c"}}), "{\"path\":\"\u00e4.c\"}");
  EXPECT_TRUE(refused([] { return parse_json(std::string(100'000, '['), "f"); }, "nests deeper"));
  EXPECT_TRUE(refused([] { return parse_json("{", "f"); }, "f: not valid JSON"));
  EXPECT_TRUE(parse_json("\"\\\"" + std::string(500, '[') + '"', "f").is_string());
}

}  // namespace
}  // namespace regraft
