// What a build leans on outside its own folder, and whether another machine has that.
// Each function may throw runner::CannotTravel, saying how to mend it.
#pragma once

#include "runner/artifact_manifest.hpp"
#include "worker/side.hpp"

namespace regraft::worker {

// On the builder, while the shell is still that of the build.
[[nodiscard]] runner::BuildSetting setting_of(const SideContext& context, const TreeFolder& tree,
                                              const runner::ArtifactEntries& entries,
                                              const Installation& installation);

// On the runner that tests: before anything is installed, and after.
void check_setting(const SideContext& context, const runner::BuildSetting& setting,
                   const Installation& installation);
void check_links(const runner::BuildSetting& setting);
// The same for a failure's text: a library that the build linked with, and that is no part of it,
// must load here. Otherwise the first change to use one would be blamed for it.
void check_libraries(const std::string& failure, const runner::ArtifactEntries& entries);

}  // namespace regraft::worker
