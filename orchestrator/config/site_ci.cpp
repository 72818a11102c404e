#include "config/site_ci.hpp"

#include "config/site_repo.hpp"
#include "config/table.hpp"

namespace regraft::config {

SiteJenkins read_site_jenkins(Table& table) {
  SiteJenkins jenkins{table.required("url")};
  if (table.has("url")) {
    table.get_address("url", jenkins.url,
                      "must be an http or https address with no credentials in it, such as "
                      "\"https://jenkins.example.com\"");
  }
  table.get("user", jenkins.user);
  read_variable_name(table, "token_env", jenkins.token_env);
  if (jenkins.user.empty() != jenkins.token_env.empty()) {
    throw table.error("", "needs both `user` and `token_env`, or neither");
  }
  return jenkins;
}

}  // namespace regraft::config
