#include "cli/print_delivery.hpp"

#include <nlohmann/json.hpp>

#include "cli/print_backport.hpp"
#include "cli/print_verification.hpp"
#include "report/backport_json.hpp"

namespace regraft::cli {
namespace {

std::optional<Error> publishing_problem(const BackportResult& item) {
  std::optional<Error> cause = item.publish_error;
  if (item.publication && !item.publication->holds_pick) {
    cause =
        external_error("origin's branch of that name holds other commits, and was left as it is");
  }
  if (!cause) return std::nullopt;
  return Error(cause->kind(),
               fmt::format("publishing {}: {}", item.backport.branch, cause->what()));
}

}  // namespace

void print_verifications(Terminal& terminal, const std::vector<BackportResult>& results,
                         bool will_drop) {
  for (const BackportResult& item : results) {
    if (!item.verification && !item.verify_error) continue;
    terminal.line();
    if (results.size() > 1) terminal.line(item.backport.onto + ":", Colour::kBold);
    if (item.verification) print_verification(terminal, *item.verification);
    print_culprits(terminal, item, will_drop);
    if (item.verify_error)
      terminal.error(
          fmt::format("{} is not verified: {}", item.backport.branch, item.verify_error->what()));
  }
}

void print_publications(Terminal& terminal, const std::vector<BackportResult>& results) {
  for (const BackportResult& item : results) {
    if (item.publication) {
      terminal.line(
          fmt::format("Pull request into {}: {}", item.backport.onto, item.publication->url));
    }
    if (const auto problem = publishing_problem(item)) terminal.error(problem->what());
  }
}

Json delivery_json(const std::vector<BackportResult>& results, bool pushed) {
  Json answer = {{"backports", Json::array()}};
  for (const BackportResult& item : results) {
    Json json = report::backport_json(item);
    const std::optional<Publication>& pull = item.publication;
    if (pushed)
      json["published"] = pull ? Json{{"number", pull->number}, {"url", pull->url}} : Json();
    if (const auto problem = publishing_problem(item)) json["error"] = problem->what();
    if (json.contains("error")) answer.emplace("error", json["error"]);
    answer["backports"].push_back(std::move(json));
  }
  return answer;
}

ExitStatus status_of_delivery(const std::vector<BackportResult>& results) {
  ExitStatus status = ExitStatus::kFine;
  for (const BackportResult& item : results) {
    status = worse(status, status_of_backport(item));
    if (const auto problem = publishing_problem(item))
      status = worse(status, status_of(problem->kind()));
  }
  return status;
}

}  // namespace regraft::cli
