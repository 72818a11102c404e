#include "worker/artifact/received_side.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"
#include "runner/artifact.hpp"
#include "runner/bazel_command.hpp"
#include "worker/artifact/relocation.hpp"
#include "worker/artifact/setting.hpp"
#include "worker/artifact/unpack.hpp"
#include "worker/compiler_cache.hpp"

namespace regraft::worker {
namespace {

// Tests that compile call the compiler by the path that the build knew, a link to the builder's
// ccache.
void link_own_compilers(runner::ArtifactEntries& entries, const Environment& environment) {
  const std::string prefix = TreeFolder("").compilers().native() + "/";
  for (auto link = entries.lower_bound(prefix);
       link != entries.end() && link->first.starts_with(prefix); ++link) {
    const Path own = find_on_path(link->first.substr(prefix.size()), environment);
    if (!own.empty() && !link->second.target.empty()) link->second.target = own;
  }
}

// In a workspace, any command may. A program under bazel-bin/ does not, and GoogleTest would take
// Bazel's folder for its temporary one.
bool may_start_bazel(const config::Suite& suite, const runner::ArtifactEntries& entries) {
  static const RE2 kBazel(R"(\bbazel(isk)?\s)");
  const auto has = [&](const char* name) { return entries.contains(TreeFolder("").root() / name); };
  return suite.kind == config::SuiteKind::kBazel || RE2::PartialMatch(suite.run, kBazel) ||
         (suite.kind == config::SuiteKind::kCommand &&
          (has("MODULE.bazel") || has("WORKSPACE") || has("WORKSPACE.bazel")));
}

void fetch_blocks(runner::Channel& channel, const std::vector<std::string>& hashes,
                  const std::function<void(std::string_view)>& sink) {
  channel.send(runner::WantBlocks{hashes});
  for (const std::string& hash : hashes) {
    const auto bytes =
        runner::open_block(runner::unpack<runner::Chunk>(channel.receive()).compressed, hash);
    if (!bytes) throw external_error("a part of the build was damaged on its way here");
    sink(*bytes);
  }
}

}  // namespace

ReceivedSide::ReceivedSide(const SideContext& context, const runner::TakeRequest& request)
    : context_(context),
      platform_(request.build.platform),
      id_(request.id),
      manifest_(runner::unpack_manifest(request.manifest)),
      order_{.use = TreeUse::kTestOnly,
             .owner = context.pool() + "+" + platform_.name,
             .branch = context.session.branch,
             .commit = request.build.source.commit,
             .files = id_,
             .spare = request.build.spare,
             .shares_builds = context.session.trusted},
      folder_(take_tree(context.work_root, order_)),
      held_(load_contents(folder_.path)) {
  std::int64_t bytes = 0;
  for (const auto& [path, entry] : manifest_.entries) {
    if (!is_part_of_artifact(path))
      throw external_error("an artifact holds the stray path \"{}\"", path);
    bytes += disk_footprint(entry.size);
  }
  link_own_compilers(manifest_.entries, context.shell.inherited());
  save_stamp(folder_.path, {.order = order_, .built = true});
  record_usage(folder_.path, bytes);
  evict_to_fit(context.work_root, context.session.max_disk);
  restore();
  // What stands in the way of a test is better known now.
  ReceivedSide::make_attempt([](const TreeFolder&) {});
  is_untouched_ = true;
}

std::vector<Path> ReceivedSide::neighbours() const {
  constexpr std::size_t kMost = 8;  // Older ones would seldom repay reading their lists.
  std::vector<std::pair<std::int64_t, Path>> dated;
  for (const Path& folder : children_of(context_.work_root)) {
    const FileState list = state_of(contents_file(folder));
    if (list.exists() && folder != folder_.path &&
        load_stamp(folder).order.owner.starts_with(context_.pool())) {
      dated.emplace_back(list.modified, folder);
    }
  }
  std::ranges::sort(dated, std::greater());
  dated.resize(std::min(dated.size(), kMost));
  std::vector<Path> folders;
  for (auto& [time, folder] : dated) folders.push_back(std::move(folder));
  return folders;
}

void ReceivedSide::restore() {
  const BlockSources sources{[this] { return neighbours(); },
                             [this](const auto& hashes, const auto& sink) {
                               fetch_blocks(context_.channel, hashes, sink);
                             }};
  unpack_artifact(TreeFolder(folder_.path), manifest_.entries, held_, sources, context_.cancel);
  is_untouched_ = true;
}

void ReceivedSide::make_attempt(const Attempt& attempt) {
  if (!is_untouched_) restore();
  is_untouched_ = false;
  const runner::BuildSetting& setting = manifest_.setting;
  const Relocation relocation(context_, folder_.path, setting.folder);
  const TreeFolder tree(setting.folder);
  if (!installation_) installation_ = context_.installation_in(tree, platform_);
  Installation& installation = *installation_;
  context_.enter_to_test(tree, platform_, installation);
  check_setting(context_, setting, installation);
  PlaceLocks locks = context_.new_locks();
  bool is_established = false;
  try {
    is_established = installation.establish_received(locks);
  } catch (const Error& error) {
    context_.cancel.check();
    if (contains(error.what(), "No space left on device")) throw;
    throw runner::CannotTravel(fmt::format(
        "what the build installed cannot be installed on this runner ({}): let its user write "
        "there, or install inside the checkout",
        error.what()));
  }
  if (!is_established) {
    throw runner::ArtifactLost(id_,
                               "a later build changed the packages that this one relies on; an "
                               "environment inside the checkout rules that out");
  }
  check_links(setting);
  attempt(tree);
  relocation.check();
}

// Bazel finds its server and outputs by the workspace's path, which here is that of other jobs'
// trees too. This variable moves both into our own folder. In the sandbox they are in its home
// already.
config::Suite ReceivedSide::adapted(config::Suite suite) const {
  if (may_start_bazel(suite, manifest_.entries) && !context_.session.sandbox) {
    make_directories(folder_.path / "bazel");
    suite.env["TEST_TMPDIR"] = Path(manifest_.setting.folder) / "bazel";
  }
  return runner::with_env_for_bazel(std::move(suite), platform_);
}

void ReceivedSide::check_failures(const Batch& batch) const {
  check_libraries(batch.problem, manifest_.entries);
  for (const TestResult& result : batch.results) {
    if (result.outcome != Outcome::kPassed && result.outcome != Outcome::kSkipped)
      check_libraries(result.message, manifest_.entries);
  }
}

}  // namespace regraft::worker
