#include "service/doctor.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"

namespace regraft::cli {
namespace {

class Doctor final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"doctor", "Check a site's configuration, credentials, permissions and runners",
            "regraft doctor --site /etc/regraft/site.toml"};
  }

  void declare(Arguments& /*arguments*/) override {}

  [[nodiscard]] ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    // In the order of Finding::Grade.
    constexpr std::array kWords = {"ok", "warning", "failed", "failed"};
    constexpr std::array kColours = {Colour::kGreen, Colour::kYellow, Colour::kRed, Colour::kRed};
    constexpr std::array kStatuses = {ExitStatus::kFine, ExitStatus::kFine, ExitStatus::kUndecided,
                                      ExitStatus::kBadInput};
    ExitStatus status = ExitStatus::kFine;
    Json checks = Json::array();
    for (const service::Finding& finding : service::examine_site(workspace)) {
      const auto grade = static_cast<std::size_t>(finding.grade);
      status = worse(status, kStatuses.at(grade));
      checks.push_back({{"subject", finding.subject},
                        {"check", finding.check},
                        {"result", kWords.at(grade)},
                        {"detail", finding.detail}});
      if (terminal.wants_json()) continue;
      terminal.line_of({{fmt::format("{:8}", kWords.at(grade)), kColours.at(grade)},
                        {fmt::format("{} {}: ", finding.subject, finding.check), Colour::kBold},
                        finding.detail});
    }
    if (terminal.wants_json()) terminal.print_json({{"checks", checks}});
    return status;
  }
};

}  // namespace

CommandPtr make_doctor() { return std::make_unique<Doctor>(); }

}  // namespace regraft::cli
