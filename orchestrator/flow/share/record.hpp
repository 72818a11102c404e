// The shared record: a line of commits, each with one file that lists every decision. A resolution
// is a further parent of the commit that adds it, so it travels with the record.
#pragma once

#include "git/repository.hpp"
#include "model/decision.hpp"

namespace regraft::flow {

inline constexpr const char* kSharedRef = "refs/regraft/shared";

// An empty id is an empty record. One that is damaged, or a newer version's, is an input error.
[[nodiscard]] SharedDecisions read_shared(git::Repository& repository, const CommitId& commit);
// The commit after `parent`, with what the exchange sends. Its message keeps what was overruled.
[[nodiscard]] CommitId write_shared(git::Repository& repository, const CommitId& parent,
                                    SharedDecisions decisions, const Exchange& exchange);

}  // namespace regraft::flow
