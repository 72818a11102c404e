// Which job an event asks for. No I/O.
//
// An event only says where to look: its job asks the forge how things stand now. Events that come
// late, twice or out of order therefore all lead to the same end.
#pragma once

#include <optional>
#include <string>

#include "model/forge_event.hpp"
#include "model/job.hpp"

namespace regraft::service {

// Nothing for a comment that holds no command, another program's check, or a merge group's end.
[[nodiscard]] std::optional<JobPayload> job_for_event(const ForgeEvent& event,
                                                      const std::string& delivery = {});

// Whether it is somebody's order, which is obeyed once however often it is delivered.
[[nodiscard]] bool runs_once(const JobPayload& job);

}  // namespace regraft::service
