// What GitHub's and Gitea's APIs have in common.
#pragma once

#include <atomic>
#include <mutex>

#include "forge/forge.hpp"
#include "forge/provider.hpp"
#include "forge/rest.hpp"

namespace regraft::forge {

class RestForge : public Forge {
 public:
  RestForge(std::string name, RestOptions options)
      : name_(std::move(name)), rest_(std::move(options)) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] RepositoryInfo repository() override;
  [[nodiscard]] std::int64_t known_id() const override { return id_; }
  [[nodiscard]] std::string login() override;
  [[nodiscard]] std::string token(GitAccess /*access*/) override { return rest_.token(); }
  [[nodiscard]] Permission permission(const std::string& user) override;
  [[nodiscard]] std::optional<PullRequest> pull_request(Number number) override;
  [[nodiscard]] std::vector<Number> pull_requests_with(const std::string& label,
                                                       const std::string& milestone) override;
  [[nodiscard]] std::vector<WorkflowRun> workflow_runs(const CommitId& commit) override;
  [[nodiscard]] std::vector<ReportedStatus> reported_statuses(const CommitId& commit) override;
  [[nodiscard]] PullRequest create_pull_request(const NewPullRequest& request) override;
  [[nodiscard]] std::int64_t create_comment(Number number, const std::string& body) override;
  [[nodiscard]] bool edit_comment(std::int64_t id, const std::string& body) override;
  [[nodiscard]] Number create_issue(const Issue& issue) override;
  [[nodiscard]] bool edit_issue(const Issue& issue) override;
  void close_pull_request(Number number) override;
  void add_labels(Number number, const std::vector<std::string>& labels) override;
  void set_status(const CommitId& commit, const CommitStatus& status) override;
  [[nodiscard]] bool has_branch(const std::string& branch) override;
  void assign(Number number, const std::string& user) override;
  void request_review(Number number, const std::string& reviewer) override;
  void set_milestone(Number number, std::int64_t milestone) override;

 protected:
  // The permissions that the service lacks, by the reply that describes the repository.
  [[nodiscard]] virtual std::vector<std::string> lacking(const Json& repository,
                                                         const Headers& headers) = 0;
  [[nodiscard]] virtual std::string ask_login();
  // When the pull request was last given another base branch; 0 if never.
  [[nodiscard]] virtual UnixTime retargeted_at(Number number) = 0;
  // Otherwise a draft is a pull request whose title starts with "WIP:".
  [[nodiscard]] virtual bool has_draft_flag() const { return true; }
  // The query that asks for the longest page.
  [[nodiscard]] virtual std::string_view longest_page() const { return "per_page=100"; }
  [[nodiscard]] virtual bool has_check_runs() const { return true; }
  [[nodiscard]] Rest& rest() { return rest_; }
  // Below /repos/OWNER/NAME.
  [[nodiscard]] std::string path(std::string_view tail) const;

  // Each reads the list at `tail`.
  [[nodiscard]] std::optional<PullRequest> first_between(const std::string& tail,
                                                         const std::string& head_branch,
                                                         const std::string& base_branch);
  [[nodiscard]] std::vector<PullRequest> newest_until(const std::string& tail, UnixTime time);
  [[nodiscard]] std::vector<Comment> comments_at(const std::string& tail, Paging paging = {});
  [[nodiscard]] std::vector<Issue> issues_at(const std::string& tail);
  [[nodiscard]] std::vector<Number> numbers_into(const std::string& tail,
                                                 const std::string& branch);
  // An approval from before a change of base was given for another branch, and reads as dismissed.
  [[nodiscard]] std::vector<Review> reviews_of(Number number, Paging paging = {});
  // Sends a request to merge, and answers as `merge` does.
  [[nodiscard]] std::optional<std::string> ask_to_merge(const Call& call);

 private:
  std::string name_;
  Rest rest_;
  std::atomic<std::int64_t> id_ = 0;
  std::mutex login_mutex_;
  std::string login_;
};

// With the connection's token, if it has one. Each call makes a transport of its own.
[[nodiscard]] RestOptions rest_options(const config::SiteRepo& repo, const Connection& connection);

}  // namespace regraft::forge
