#include "worker/install/provenance.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "base/text.hpp"
#include "worker/install/places.hpp"

namespace regraft::worker {
namespace {

// A link's target, or the first bytes of a file. Empty where it cannot be read.
std::string start_of(const Path& path) {
  std::error_code not_a_link;
  if (Path target = std::filesystem::read_symlink(path, not_a_link); !not_a_link) return target;
  std::string bytes(std::size_t{64} << 10U, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), std::ssize(bytes));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

class CheckoutFiles {
 public:
  CheckoutFiles(Path root, const FileStates& files);
  [[nodiscard]] bool is_origin_of(const std::string& path, bool is_new) const;

 private:
  Path root_;
  std::multimap<std::int64_t, std::string> by_size_;
  std::set<std::string> names_;
};

CheckoutFiles::CheckoutFiles(Path root, const FileStates& files) : root_(std::move(root)) {
  for (const auto& [path, state] : files) {
    if (state.is_folder() || state.size == 0) continue;
    by_size_.emplace(state.size, path);
    names_.insert(Path(path).filename());
  }
}

bool CheckoutFiles::is_origin_of(const std::string& path, bool is_new) const {
  const Path file = path;
  const std::string start = start_of(file);
  if (is_new && (contains(start, root_.native() + "/") || contains(start, root_.native() + "\n") ||
                 start.ends_with(root_.native()))) {
    return true;
  }
  const bool is_binary = start.starts_with("\177ELF") || start.starts_with("!<arch>");
  if (is_binary && names_.contains(file.filename())) return true;
  // Unrelated Python packages have files in common, such as a licence header for an __init__.py.
  const bool among_packages = contains(path, "-packages/");
  const auto is_twin = [&](const Path& ours) {
    const bool is_alike = ours.filename() == file.filename() &&
                          (file.filename() != "__init__.py" ||
                           ours.parent_path().filename() == file.parent_path().filename());
    return (is_alike || (is_new && !among_packages)) && have_same_content(root_ / ours, file);
  };
  const auto [first, last] = by_size_.equal_range(state_of(path).size);
  return std::any_of(first, last, [&](const auto& entry) { return is_twin(entry.second); });
}

}  // namespace

bool have_same_content(const Path& one, const Path& other) {
  const FileState first = state_of(one);
  const FileState second = state_of(other);
  if (!first.exists() || first.size != second.size ||
      (first.mode & S_IFMT) != (second.mode & S_IFMT)) {
    return false;
  }
  if (S_ISLNK(first.mode)) return start_of(one) == start_of(other);
  std::ifstream left(one, std::ios::binary);
  std::ifstream right(other, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return left && right && std::equal(Bytes(left), Bytes(), Bytes(right), Bytes());
}

std::set<std::string> own_code_among(const std::map<std::string, bool>& written,
                                     const BuildTraces& build) {
  if (written.empty()) return {};
  const CheckoutFiles checkout(build.root, build.files);
  std::set<std::string> own;
  bool installs = false;
  for (const auto& [path, is_new] : written) {
    if (checkout.is_origin_of(path, is_new)) own.insert(path);
    installs = installs || prefix_of(path) != path || (state_of(path).mode & S_IXUSR) != 0;
  }
  const auto is_managed = [](const auto& entry) { return shows_package_manager(entry.first); };
  if ((!installs && own.empty()) || std::ranges::any_of(written, is_managed) ||
      std::ranges::any_of(build.programs, is_managed)) {
    return own;
  }
  for (const auto& [path, is_new] : written) {
    if (is_new) own.insert(path);
  }
  return own;
}

}  // namespace regraft::worker
