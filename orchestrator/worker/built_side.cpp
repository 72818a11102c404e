#include "worker/built_side.hpp"

#include "base/error.hpp"
#include "runner/bazel_command.hpp"
#include "worker/build_inputs.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {

BuiltSide::BuiltSide(const SideContext& context, runner::BuildRequest order)
    : context_(context),
      order_(std::move(order)),
      listing_(context.list_files(order_.source)),
      tree_(context.work_root, {.owner = context.pool() + "+" + order_.platform.name,
                                .branch = context.session.branch,
                                .commit = order_.source.commit,
                                .files = digest_of(listing_),
                                .settings = settings_digest(context, order_.platform, listing_),
                                .spare = order_.spare,
                                .shares_builds = context.session.trusted}),
      installation_(context.installation_in(tree_, order_.platform)),
      clean_build_(context, order_.platform, listing_, tree_, installation_) {}

bool BuiltSide::restore(PlaceLocks& locks) {
  const auto write_again = [&](const std::vector<std::string>& paths) {
    ObjectCache objects = context_.open_objects();
    write_sources(tree_.root(), listing_, paths, objects, context_.cancel);
  };
  is_untouched_ = is_untouched_ || tree_.restore(write_again);
  return is_untouched_ && installation_.establish(locks);
}

BuildResult BuiltSide::build(const TextSink& output) {
  const Stopwatch watch;
  PlaceLocks locks = context_.new_locks();
  BuildResult result{.reused = !order_.afresh && restore(locks)};
  if (!result.reused) result = build_clean(locks, output);
  result.duration = watch.elapsed();
  return result;
}

config::Suite BuiltSide::adapted(config::Suite suite) const {
  return runner::with_env_for_bazel(std::move(suite), order_.platform);
}

void BuiltSide::make_attempt(const Attempt& attempt) {
  PlaceLocks locks = context_.new_locks();
  if (!restore(locks)) {
    context_.channel.send(runner::Note{"building again, to undo what has changed since"});
    if (const BuildResult again = build_clean(locks, [](std::string_view) {}); !again.ok()) {
      throw external_error("a commit that had built does not build again: {}", again.problem);
    }
  }
  context_.enter_to_test(tree_, order_.platform, installation_);
  is_untouched_ = false;
  attempt(tree_);
}

BuildResult BuiltSide::build_clean(PlaceLocks& locks, const TextSink& output) {
  FinishedBuild built = clean_build_.run(locks, output);
  is_untouched_ = built.result.ok();
  if (built.result.ok()) {
    tree_.keep_build(built.files, std::move(built.programs), installation_.disk_usage());
  } else {
    tree_.abandon_build(built.files, installation_.disk_usage());
  }
  evict_to_fit(context_.work_root, context_.session.max_disk);
  return built.result;
}

}  // namespace regraft::worker
