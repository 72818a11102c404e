// `regraft serve`: wires the server, the inbox and the job loop together, and takes them apart.
#pragma once

#include <functional>
#include <string>

#include "flow/workspace.hpp"

namespace regraft::service {

// Returns, drained, once the workspace is cancelled. With no repository in the site file it
// serves the dashboard and the API alone. `on_listening` gets HOST:PORT.
void serve(flow::Workspace& workspace, const std::string& listen,
           const std::function<void(const std::string&)>& on_listening);

}  // namespace regraft::service
