// The table that `regraft-kernels configs` reads, as people really save it.
#include "tools/config_table.hpp"

#include "testing/device_test.hpp"
#include "tools/csv.hpp"
#include "tools/whole_number.hpp"

namespace regraft::kernels::testing {
namespace {

using tools::fill_config_table;

const std::string kInputColumns =
    "kind,backend,warp_size,x_hint,r_hint,x,r,min_elem_per_thread,register_intensive,inner";
const std::string kRequests =
    kInputColumns + "\npointwise,hip,64,65536,,4096,,0,,\nreduction,hip,32,512,8192,1,4096,,0,1\n";
const std::string kFilled = kInputColumns +
                            ",xblock,rblock,num_warps\npointwise,hip,64,65536,,4096,,0,,,4096,,4\n"
                            "reduction,hip,32,512,8192,1,4096,,0,1,1,4096,16\n";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

::testing::AssertionResult table_refused(const std::string& csv, const char* text) {
  return fails_with(fill_config_table(csv).status(), StatusCode::kInvalidArgument, text);
}

TEST(ConfigTable, FillsMissingOutputsAndReplacesStaleOnes) {
  EXPECT_EQ(require(fill_config_table(kRequests)), kFilled);
  EXPECT_EQ(require(fill_config_table(replaced(kFilled, ",16\n", ",999\n"))), kFilled);
}

TEST(ConfigTable, ReadsTheSameHoweverItWasSaved) {
  std::string utf16 = "\xff\xfe";
  for (const char c : replaced(kRequests, ",", "\t")) utf16 += {c, '\0'};
  for (const std::string& saved :
       {replaced(kRequests, "\n", "\r\n"), replaced(kRequests, "\n", "\r"), utf16,
        "\xef\xbb\xbf" + kRequests, "sep=;\n" + replaced(kRequests, ",", ";"),
        "A 5\" title\n\n" + kRequests + "# a \"remark\n,,,\n", replaced(kRequests, ",", " , "),
        replaced(kRequests, "\n", ",\n"), replaced(kRequests, "0,,\n", "0\n"),
        replaced(kRequests, "hip", "\"HIP\""), replaced(kRequests, "warp_size", "Warp Size"),
        replaced(kRequests, "4096", "4096.0"), replaced(kRequests, ",0,1", ",FALSE,TRUE"),
        replaced(kRequests, "\nreduction", "\n" + kInputColumns + "\nreduction"),
        kRequests.substr(0, kRequests.size() - 1)}) {
    EXPECT_EQ(require(fill_config_table(saved)), kFilled) << saved;
  }
}

TEST(ConfigTable, TakesColumnsInAnyOrderAndKeepsUnknownOnes) {
  const std::string filled =
      require(fill_config_table("note,x,x_hint,min_elem_per_thread,warp_size,backend,kind\n"
                                "\"a \"\"b\"\",\nc\",64,64,,32,cuda,pointwise\n"));
  EXPECT_TRUE(
      filled.ends_with("num_warps,note\npointwise,cuda,32,64,,64,,0,,,64,,1,\"a \"\"b\"\",\nc\"\n"))
      << filled;
}

TEST(ConfigTable, NamesTheLineAndTheCause) {
  EXPECT_TRUE(table_refused("", "no header line"));
  EXPECT_TRUE(table_refused(std::string("PK\3\4\0", 5), "not text"));
  EXPECT_TRUE(table_refused("kind,x,X\n", "line 1: two columns are named x"));
  EXPECT_TRUE(table_refused(replaced(kRequests, "inner", "iner"),
                            "line 3: the header has no column inner"));
  EXPECT_TRUE(
      table_refused(replaced(kRequests, "hip,64", "metal,64"), "line 2: backend is 'metal'"));
  EXPECT_TRUE(table_refused(replaced(kRequests, "hip,64", "hip,"),
                            "line 2: the warp size of this hip device is unknown"));
  EXPECT_TRUE(table_refused(replaced(kRequests, "hip,64", "hip,4294967360"),
                            "line 2: warp_size is '4294967360'"));
  EXPECT_TRUE(table_refused(replaced(kRequests, "8192", "many"), "line 3: r_hint is 'many'"));
  EXPECT_TRUE(
      table_refused(replaced(kRequests, "0,1\n", "0,2\n"), "inner is '2', but must be 0 or 1"));
  EXPECT_TRUE(table_refused(replaced(kRequests, "8192", "8,192"), "more cells than the header"));
  EXPECT_TRUE(table_refused(kRequests + "\"open", "line 4: a quotation mark is never closed"));
  EXPECT_TRUE(table_refused(kRequests + std::string(2000, ','), "over 1024 columns"));
  EXPECT_TRUE(table_refused(std::string(tools::kMaxCsvBytes + 1, '\n'), "16 MiB"));
}

TEST(WholeNumber, ReadsEverySpellingOfOneNumber) {
  for (const char* text : {"1024", "+1024", "01024", "1024.00", "1024,0", "1,024", "1.024", "1 024",
                           "1,024.00", "1.024,00", "1.024E+03", "1.0240e3", "'1024", "=\"1024\""}) {
    EXPECT_EQ(require(tools::read_whole_number(text)), 1024) << text;
  }
  EXPECT_EQ(require(tools::read_whole_number("1,000,000")), 1000000);
}

TEST(WholeNumber, RefusesWhatIsAmbiguousRoundedOrNoNumber) {
  for (const char* text : {"1.000", "64,000", "4.29E+09", "1.5", "1.25e1", "10,24", "0.512", "",
                           "e", ".", "12e1", "1e-1", "0x40", "9223372036854775808"}) {
    EXPECT_FALSE(tools::read_whole_number(text).ok()) << text;
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
