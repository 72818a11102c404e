#include "git/commit_writer.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/object_store.hpp"
#include "git/trailers.hpp"

namespace regraft::git {
namespace {

// How long one answer from git, which includes the time, serves a stream of picks.
constexpr Duration kIdentityLifetime = std::chrono::seconds(1);
constexpr std::string_view kFallbackEmail = "regraft@localhost";

Identity ask_committer(Repository& repository) {
  const Captured reply = repository.try_run({"var", "GIT_COMMITTER_IDENT"});
  if (reply.ok()) return parse_identity(trim(reply.output));
  return {"Regraft", std::string(kFallbackEmail), now(), "+0000"};
}

std::string name_and_email(const Identity& identity) {
  return fmt::format("{} <{}>", identity.name, identity.email);
}

}  // namespace

std::string committer_name(Repository& repository) {
  return name_and_email(ask_committer(repository));
}

CommitId write_trial_commit(Repository& repository, const ObjectId& tree,
                            std::vector<CommitId> parents, const std::string& subject) {
  // git walks history by date, so it must not be older than its parent.
  const std::string who =
      fmt::format("Regraft <{}> {} +0000", kFallbackEmail,
                  parse_identity(repository.commit(parents.at(0)).committer).time);
  CommitId id(repository.objects().add(
      "commit", format_commit({{}, tree, std::move(parents), who, who, "", subject + "\n"})));
  repository.objects().keep(id);
  return id;
}

const Identity& CommitWriter::committer() {
  if (!committer_ || since_asked_.elapsed() > kIdentityLifetime) {
    committer_ = ask_committer(repository_);
    since_asked_ = {};
  }
  return *committer_;
}

CommitId CommitWriter::write_pick(const Commit& source, const ObjectId& tree,
                                  const CommitId& parent,
                                  const std::vector<Adaptation>& adaptations) {
  Commit commit = source;
  commit.message = with_origin_line(with_adaptations(source.message, adaptations), source.id);
  if (sign_off_ || repository_.is_enabled("format.signoff")) {
    if (committer().email == kFallbackEmail) {
      throw input_error("cannot sign off: set git's user.name and user.email");
    }
    commit.message = with_sign_off(commit.message, name_and_email(committer()));
  }
  return write_copy(std::move(commit), tree, parent);
}

CommitId CommitWriter::write_copy(Commit commit, const ObjectId& tree, const CommitId& parent) {
  commit.tree = tree;
  commit.parents = {parent};
  if (repository_.is_enabled("commit.gpgsign")) return write_signed(commit);
  const Identity& who = committer();
  commit.committer = fmt::format("{} {} {}", name_and_email(who), who.time, who.zone);
  CommitId id(repository_.objects().add("commit", format_commit(commit)));
  repository_.objects().keep(id);
  return id;
}

CommitId CommitWriter::write_signed(const Commit& commit) {
  repository_.objects().keep(commit.tree);
  const Identity author = parse_identity(commit.author);
  const std::string encoding = commit.encoding.empty() ? "UTF-8" : commit.encoding;
  return CommitId(trim(repository_.run(
      {"-c", "i18n.commitEncoding=" + encoding, "commit-tree", "-S", "-p", commit.parents.front(),
       commit.tree},
      {.input = commit.message,
       .environment = {{"GIT_AUTHOR_NAME", author.name},
                       {"GIT_AUTHOR_EMAIL", author.email},
                       {"GIT_AUTHOR_DATE", fmt::format("@{} {}", author.time, author.zone)}},
       .may_prompt = true})));
}

}  // namespace regraft::git
