// Notices what people do in a clone, so that its dashboard is true without anybody running
// `status`.
#pragma once

#include <map>
#include <string>

#include "flow/clone/clone.hpp"
#include "store/open.hpp"

namespace regraft::flow {

class BackportWatch {
 public:
  // Looks for a target's backports again where it, or an open one's branch or record, has moved
  // since the last call. Otherwise it only reads refs.
  void look(const Clone& clone, store::LazyDatabase& store);

 private:
  std::map<std::string, std::string> seen_;  // By target: the tips of all that concerns it.
};

}  // namespace regraft::flow
