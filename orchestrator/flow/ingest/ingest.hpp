// Recording the test reports of another CI as one run: all of them, or none.
#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "flow/ingest/imported_run.hpp"
#include "flow/workspace.hpp"

namespace regraft::flow {

struct IngestRequest {
  std::string commit;  // A full id, or any revision where there is a repository; so is `base`.
  std::string platform;
  std::string suite{};  // Empty: "imported", or the target's label among Bazel's test logs.
  std::string repo{};   // Empty: the workspace's.
  std::string branch{};
  std::string base{};  // Failures are judged against its stored history.
  std::string url{};
  std::string key{};  // An upload repeated with one key is stored once.
};

struct Upload {
  std::string name;  // For messages.
  std::string bytes;
};

struct Ingestion {
  ImportedRun stored;
  std::vector<std::string> warnings;
  std::optional<Verification> judged{};  // Where a base was given.
};

// Each path is a report, or a folder to search for reports.
[[nodiscard]] Ingestion ingest(Workspace& workspace, const IngestRequest& request,
                               const std::vector<Path>& paths);
[[nodiscard]] Ingestion ingest(Workspace& workspace, const IngestRequest& request, Upload upload);

[[nodiscard]] Json ingestion_json(const Ingestion& ingestion);

}  // namespace regraft::flow
