#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "service/service.hpp"

namespace regraft::cli {
namespace {

class Serve final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"serve", "Serve the dashboard and the API, and act on a site's webhooks",
            "regraft serve\n"
            "regraft serve --site /etc/regraft/site.toml --listen 127.0.0.1:9000"};
  }

  void declare(Arguments& arguments) override {
    arguments.add({"--listen", "HOST:PORT",
                   "Where to listen; port 0 takes any (default: the site's, else 127.0.0.1:8080)"},
                  listen_);
  }

  [[nodiscard]] ExitStatus run(Workspace& workspace, Terminal& terminal) override {
    const auto show_address = [&](const std::string& address) {
      const std::string url = "http://" + address + "/";
      if (terminal.wants_json()) {
        terminal.print_json({{"url", url}});
      } else {
        terminal.line("The dashboard is at " + url);
      }
    };
    service::serve(workspace, listen_.empty() ? workspace.site().service.listen : listen_,
                   show_address);
    return ExitStatus::kFine;
  }

 private:
  std::string listen_;
};

}  // namespace

CommandPtr make_serve() { return std::make_unique<Serve>(); }

}  // namespace regraft::cli
