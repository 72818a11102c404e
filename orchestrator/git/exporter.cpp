#include "git/exporter.hpp"

#include "base/error.hpp"
#include "git/lfs.hpp"
#include "git/object_store.hpp"

namespace regraft::git {

Exporter::Exporter(Path directory, Path cache, Credentials credentials, Cancel cancel)
    : directory_(std::move(directory)),
      access_{std::move(cache), std::move(credentials), std::move(cancel)} {}

Exporter::Module& Exporter::module_at(const Lineage& lineage) {
  std::string key;
  for (const ObjectName& step : lineage) key += fmt::format("{} {}\n", step.id, step.path);
  if (const auto known = modules_.find(key); known != modules_.end()) return known->second;

  Module module;
  if (lineage.size() == 1) {
    module.repository = Repository::open(directory_, access_.cancel, access_.credentials);
    module.url = module.repository->remote_url("origin").value_or(
        module.repository->work_tree().value_or(module.repository->git_dir()));
  } else {
    const Lineage above(lineage.begin(), lineage.end() - 1);
    const Module& parent = module_at(above);
    if (const auto submodule = parent.repository
                                   ? find_submodule(*parent.repository, parent.url,
                                                    CommitId(above.back().id), lineage.back().path)
                                   : std::nullopt) {
      module.repository =
          open_submodule(*parent.repository, *submodule, CommitId(lineage.back().id), access_);
      module.url = submodule->url;
    }
  }
  return modules_.emplace(std::move(key), std::move(module)).first->second;
}

void Exporter::read(const Lineage& lineage, const ObjectName& object, const Sink& sink) {
  if (lineage.empty()) throw external_error("a worker asked for an object of no repository");
  Repository* repository = module_at(lineage).repository.get();
  if (repository == nullptr) return;
  const auto found =
      repository->objects().is_id(object.id) ? repository->objects().find(object.id) : std::nullopt;
  if (!found) throw external_error("the repository lacks object {} ({})", object.id, object.path);
  const auto pointer = found->type == "blob" ? parse_lfs_pointer(found->bytes) : std::nullopt;
  if (pointer && is_under_lfs(*repository, CommitId(lineage.back().id), object.path)) {
    read_lfs_content(*repository, *pointer, object.path, sink);
  } else {
    sink(found->bytes);
  }
}

}  // namespace regraft::git
