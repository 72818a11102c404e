#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "report/json.hpp"
#include "service/access.hpp"

namespace regraft::cli {
namespace {

Json token_json(const store::ApiToken& token) {
  return {{"name", token.name},
          {"scopes", token.scopes},
          {"repo", report::text_or_null(token.repo)},
          {"expires_at", report::time_or_null(token.expires_at)}};
}

void print_tokens(const std::vector<store::ApiToken>& tokens, Terminal& terminal) {
  Json objects = Json::array();
  std::vector<Row> rows;
  for (const store::ApiToken& token : tokens) {
    objects.push_back(token_json(token));
    rows.push_back({token.name, join(token.scopes, " "), token.repo.empty() ? "all" : token.repo,
                    token.expires_at ? format_time(*token.expires_at) : "never"});
  }
  if (terminal.wants_json()) return terminal.print_json({{"tokens", objects}});
  if (rows.empty()) return terminal.line("No tokens.");
  terminal.table({"Name", "Scopes", "Repository", "Expires"}, rows);
}

class Token final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"token", "Create, list or revoke tokens for the service's API",
            "regraft token create nightly --scope upload --repo example/fork --expires 90d\n"
            "regraft token list\n"
            "regraft token revoke nightly"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({"ACTION", "", "create, list or revoke", true}, action_);
    arguments.add({"NAME", "", "The token's name"}, token_.name);
    arguments.add_repeatable(
        {"--scope", "SCOPE", "What it may do: read, upload, backport, control or waive"},
        token_.scopes);
    arguments.add({"--repo", "OWNER/NAME", "Limit it to one repository"}, token_.repo);
    arguments.add({"--expires", "DURATION", "How long it lasts (default: until revoked)"},
                  lifetime_);
  }

  [[nodiscard]] ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    if (action_ == "list") {
      print_tokens(store::list_tokens(workspace.database()), terminal);
    } else if (action_ != "create" && action_ != "revoke") {
      throw input_error("unknown action '{}': use create, list or revoke", action_);
    } else if (token_.name.empty()) {
      throw input_error("name the token to {}", action_);
    } else {
      action_ == "create" ? create(workspace, terminal) : revoke(workspace, terminal);
    }
    return ExitStatus::kFine;
  }

 private:
  void create(Workspace& workspace, Terminal& terminal) {
    if (lifetime_) {
      token_.expires_at = now() + std::chrono::ceil<std::chrono::seconds>(*lifetime_).count();
    }
    Json created = token_json(token_);
    const std::string secret = service::create_token(workspace.database(), token_);
    created["token"] = secret;
    terminal.wants_json() ? terminal.print_json(created) : terminal.line(secret);
  }

  void revoke(Workspace& workspace, Terminal& terminal) const {
    if (!store::remove_token(workspace.database(), token_.name)) {
      throw input_error("there is no token named '{}'", token_.name);
    }
    terminal.wants_json() ? terminal.print_json({{"revoked", token_.name}})
                          : terminal.line("Revoked " + token_.name + ".");
  }

  std::string action_;
  store::ApiToken token_;
  std::optional<Duration> lifetime_;
};

}  // namespace

CommandPtr make_token() { return std::make_unique<Token>(); }

}  // namespace regraft::cli
