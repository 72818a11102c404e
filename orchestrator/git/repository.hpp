// One git repository, bare or not, in any format that the git program reads.
//
// Objects are read and written in this process. References, history, fetches and pushes go through
// the git program, so they behave as the user's git does. One thread's.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/capture.hpp"
#include "base/files.hpp"
#include "git/commit.hpp"
#include "model/commit_id.hpp"

namespace regraft::git {

class ObjectStore;

using Args = std::vector<std::string>;

// The environment in which git may talk to a remote. Asked each time, since tokens expire.
using Credentials = std::function<Environment()>;

struct RunOptions {
  std::string_view input{};
  Environment environment{};  // On top of the repository's.
  Path directory{};           // Empty: the work tree, or a bare repository's folder.
  bool may_prompt = false;    // For a password or passphrase, on the terminal.
  std::function<void(std::string_view)> on_output{};  // As in CaptureOptions.
  bool needs_credentials = may_prompt;
};

struct Remote {
  std::string name;
  std::string url;
};

class Repository {
 public:
  // The repository that holds `directory`.
  // Null when there is none; one that git refuses to open is an input error.
  [[nodiscard]] static std::unique_ptr<Repository> find(const Path& directory,
                                                        const Cancel& cancel = {},
                                                        const Credentials& credentials = {});
  // The same, but none is an input error.
  [[nodiscard]] static std::unique_ptr<Repository> open(const Path& directory,
                                                        const Cancel& cancel = {},
                                                        const Credentials& credentials = {});
  // The same repository, for another thread. This alone may be called from any thread.
  [[nodiscard]] std::unique_ptr<Repository> reopen() const {
    return open(home(), cancel_, credentials_);
  }
  ~Repository();

  [[nodiscard]] const Path& git_dir() const { return git_dir_; }
  // What linked work trees share: objects, branches and configuration.
  [[nodiscard]] const Path& common_dir() const { return common_dir_; }
  [[nodiscard]] const std::optional<Path>& work_tree() const { return work_tree_; }
  [[nodiscard]] const Cancel& cancel() const { return cancel_; }
  [[nodiscard]] bool is_shallow() const;
  [[nodiscard]] ObjectStore& objects() { return *objects_; }

  // Runs git. Its failure is a value.
  [[nodiscard]] Captured try_run(const Args& args, const RunOptions& options = {});
  // Its standard output. Its failure is an external error that quotes what it said.
  std::string run(const Args& args, const RunOptions& options = {});
  // The setting's last value. Section and key are lower case: "commit.gpgsign".
  [[nodiscard]] std::optional<std::string> setting(const std::string& name);
  [[nodiscard]] bool is_enabled(const std::string& name);

  // The commit that a revision names.
  [[nodiscard]] std::optional<CommitId> find_commit(const std::string& revision);
  // The same, but none is an input error that names the revision.
  [[nodiscard]] CommitId resolve(const std::string& revision);
  // Without fetching it. False for an empty id.
  [[nodiscard]] bool has_commit(const CommitId& id);
  [[nodiscard]] Commit commit(const CommitId& id);
  // Nothing unless the commit holds a regular file there.
  [[nodiscard]] std::optional<std::string> read_file(const CommitId& commit, std::string_view path);
  // Sorted. A renamed file appears under both names.
  [[nodiscard]] std::vector<std::string> changed_paths(const CommitId& from, const CommitId& to);

  // The commit and then its first parents, newest first.
  [[nodiscard]] std::vector<CommitId> ancestors(const CommitId& commit, std::size_t limit);
  // A commit is its own ancestor.
  [[nodiscard]] bool is_ancestor(const CommitId& ancestor, const CommitId& descendant);
  [[nodiscard]] std::optional<CommitId> merge_base(const CommitId& left, const CommitId& right);
  // `git rev-list OPTIONS` of these revisions ("ID", "^ID"), limited to these exact paths if any.
  [[nodiscard]] std::vector<CommitId> rev_list(const Args& options,
                                               const std::vector<std::string>& revisions,
                                               const std::vector<std::string>& paths = {});

  // By full name: the references that are, or lie below, one of these. Symbolic ones are left out.
  [[nodiscard]] std::map<std::string, CommitId> refs(const std::vector<std::string>& prefixes);
  // The full name that a symbolic reference such as HEAD points to.
  [[nodiscard]] std::optional<std::string> symbolic_ref(const std::string& name);

  // `origin` first.
  [[nodiscard]] std::vector<Remote> remotes();
  [[nodiscard]] std::optional<std::string> remote_url(const std::string& name);
  // `remote` is a name or a URL. A failure is an external error that quotes git, secrets removed.
  void fetch(const std::string& remote, const std::vector<std::string>& refspecs,
             const Args& options = {}, const Environment& environment = {});
  void push(const std::string& remote, const std::vector<std::string>& refspecs,
            const Args& options = {}, const Environment& environment = {});

  // Makes a repository that holds nothing yet use SHA-256 if the remote does, as a clone would.
  void adopt_object_format(const std::string& remote);

  // While this lives, git is stopped when `limit` has passed, with an Error of kind kCancelled.
  class Budget {
   public:
    Budget(Repository& repository, Duration limit);
    Budget(const Budget&) = delete;
    Budget& operator=(const Budget&) = delete;
    ~Budget();

    [[nodiscard]] Duration left() const { return limit_ - clock_.elapsed(); }
    [[nodiscard]] bool spent() const { return left() <= Duration::zero(); }

   private:
    Repository& repository_;
    Duration limit_;
    Stopwatch clock_;
  };
  // Throws once the user has cancelled or the budget is spent.
  void check_time() const;

 private:
  Repository(Cancel cancel, Credentials credentials);
  void open_objects(bool sha256);
  [[nodiscard]] Path home() const { return work_tree_.value_or(git_dir_); }
  [[nodiscard]] const std::map<std::string, std::string>& settings();

  Cancel cancel_;
  Credentials credentials_;
  Environment environment_;
  Path git_dir_;
  Path common_dir_;
  std::optional<Path> work_tree_;
  std::optional<std::map<std::string, std::string>> settings_;
  std::unique_ptr<ObjectStore> objects_;
  const Budget* budget_ = nullptr;
};

}  // namespace regraft::git
