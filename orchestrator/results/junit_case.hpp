// One <testcase> of JUnit XML.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "results/builder.hpp"

namespace regraft::results {

// Without its namespace prefix.
[[nodiscard]] std::string_view local_name(pugi::xml_node element);

// What a <failure>, <error> or <skipped> says, in its attributes and its text.
[[nodiscard]] std::string message_of(pugi::xml_node element);

// Adds a result for each attempt that the record tells of.
void read_case(pugi::xml_node record, ReportBuilder& builder);

}  // namespace regraft::results
