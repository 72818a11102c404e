// What a file is for, judging by the names that projects commonly use.
#pragma once

#include <string_view>

namespace regraft::adapt {

// A test, a document, a changelog or CI's configuration: nothing that ships as behaviour.
[[nodiscard]] bool is_supporting_path(std::string_view path);

}  // namespace regraft::adapt
