// Where the service finds the `[[wording]]` that an uploaded report is read with.
#pragma once

#include "service/api/routes.hpp"
#include "service/workspace.hpp"

namespace regraft::service {

// For a repository of the site file, that of the report's branch as it was last fetched, else the
// default branch's: the reported commit may be an outsider's. For the repository that the service
// was started in, what `regraft ingest` would use there. For any other, none.
[[nodiscard]] WordingSource wording_source(Workspace& started_in, const Path& state_dir);

}  // namespace regraft::service
