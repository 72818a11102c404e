// `regraft serve`: wires the server, the inbox and the job loop together, and takes them apart.
#pragma once

#include <functional>
#include <string>

#include "service/workspace.hpp"

namespace regraft::service {

// For the service's threads. They name their database outright, and lie in no repository: what a
// client sends must not be resolved against whatever folder the service was started in.
[[nodiscard]] WorkspaceOptions service_options(Workspace& workspace);

// Returns, drained, once the workspace is cancelled. With no repository in the site file it
// serves the dashboard and the API alone. `on_listening` gets HOST:PORT.
void serve(Workspace& workspace, const std::string& listen,
           const std::function<void(const std::string&)>& on_listening);

}  // namespace regraft::service
