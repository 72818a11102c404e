#include "results/listings.hpp"

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "base/error.hpp"
#include "base/json.hpp"
#include "results/fields.hpp"

namespace regraft::results {

std::vector<ListedTest> read_gtest_listing(std::string_view xml) {
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size()) || !document.child("testsuites"))
    throw input_error("one of its programs wrote a list of tests that cannot be read");
  const pugi::xml_node root = document.child("testsuites");
  if (!root.attribute("failures").empty())
    throw input_error("one of its programs ran its tests when asked to list them");
  std::vector<ListedTest> tests;
  for (const pugi::xml_node suite : root.children("testsuite")) {
    for (const pugi::xml_node test : suite.children("testcase"))
      tests.push_back({make_id(suite.attribute("name").value(), test.attribute("name").value())});
  }
  return tests;
}

std::vector<ListedTest> read_ctest_listing(std::string_view json) {
  const Json document = parse_json(json, "CTest's list of tests");
  std::vector<ListedTest> tests;
  try {
    for (const Json& entry : document.at("tests")) {
      const auto name = entry.at("name").get<std::string>();
      ListedTest test{make_id("", name), {"test " + name}};
      for (const Json& property : entry.value("properties", Json::array())) {
        const auto key = property.at("name").get<std::string>();
        if (key != "DEPENDS" && !key.starts_with("FIXTURES_")) continue;
        for (const Json& value : property.at("value"))
          test.ties.push_back((key == "DEPENDS" ? "test " : "fixture ") + value.get<std::string>());
      }
      tests.push_back(std::move(test));
    }
  } catch (const Json::exception& error) {
    throw input_error("CTest's list of tests cannot be read: {}", error.what());
  }
  return tests;
}

}  // namespace regraft::results
