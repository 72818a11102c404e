// The name under which a clone's records are kept.
#pragma once

#include <string>

#include "git/repository.hpp"
#include "store/open.hpp"

namespace regraft::flow {

// OWNER/NAME of `origin` where that is hosted, else the name that its folder first had. In the
// clone's own database, the records follow it when it gains or loses an `origin`.
// The git setting `regraft.name` remembers it.
[[nodiscard]] std::string name_of_clone(git::Repository& repository, store::LazyDatabase& store);

}  // namespace regraft::flow
