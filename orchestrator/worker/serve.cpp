#include "worker/serve.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <map>
#include <memory>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/artifact.hpp"
#include "runner/channel.hpp"
#include "runner/detect.hpp"
#include "runner/labels.hpp"
#include "runner/masking.hpp"
#include "worker/artifact/make.hpp"
#include "worker/artifact/received_side.hpp"
#include "worker/built_side.hpp"
#include "worker/suite/list_suite.hpp"
#include "worker/suite/run_suite.hpp"
#include "worker/tree/disk.hpp"

namespace regraft::worker {
namespace {

constexpr std::int64_t kLeastFreeBytes = 16'000'000;

// Under `srun --unbuffered` our output is a terminal, which must not rewrite line ends.
void make_transparent(int descriptor) {
  termios settings{};
  if (tcgetattr(descriptor, &settings) != 0) return;
  settings.c_oflag &= ~static_cast<tcflag_t>(OPOST);
  if (tcsetattr(descriptor, TCSANOW, &settings) != 0)
    throw os_error("cannot set up the pipe", errno);
}

// A job that prompted on the user's terminal would be stopped until it timed out. Without a
// terminal it fails at once, as it would on any other runner.
void leave_terminal() {
  if (getsid(0) == getpid()) return;
  const Descriptor terminal(::open("/dev/tty", O_RDONLY | O_CLOEXEC));
  if (terminal.is_open()) ioctl(terminal.get(), TIOCNOTTY);
}

Path usable_work_root(const runner::OpenRequest& request) {
  make_directories(work_root(request.work_dir));
  Path root = std::filesystem::canonical(work_root(request.work_dir));
  if (free_bytes(root) < kLeastFreeBytes) evict_to_fit(root, 0);
  if (free_bytes(root) < kLeastFreeBytes)
    throw external_error("the disk is full at {}", root.string());
  return root;
}

// Otherwise a sandbox that cannot start would look like a build that fails.
void try_a_command(Shell& shell, const Path& root, bool sandboxed) {
  const TempDir folder(root);
  std::string said;
  try {
    if (shell
            .run({"true", {folder.path()}, {}, std::chrono::minutes(1)},
                 [&](auto text) { said += text; })
            .ok())
      return;
  } catch (const Error& error) {
    said = error.what();
  }
  throw external_error(
      "{}: {}",
      sandboxed ? "the sandbox does not work (install bubblewrap, or set sandbox = false)"
                : "no command runs",
      printable(first_line(trim(said))));
}

class Conversation {
 public:
  Conversation(runner::Channel& channel, Cancel cancel)
      : channel_(channel),
        cancel_(std::move(cancel)),
        masker_(protocol::secrets_in(current_environment())),
        request_(runner::unpack<runner::OpenRequest>(channel.receive())) {
    channel_.keep_alive(request_.silence_timeout, request_.ends_on_silence);
  }

  // False if this machine cannot serve.
  bool open() {
    runner::Opened opened{.inventory = runner::detect_inventory(cancel_)};
    try {
      set_up(opened);
    } catch (const Error& error) {
      cancel_.check();
      opened.refusal = error.what();
    }
    channel_.send(opened);
    return opened.refusal.empty();
  }

  void answer(const protocol::Message& message) {
    const TextSink output = [&](std::string_view text) { send_output(masker_.feed(text)); };
    const auto reply = [&](const auto& value) {
      send_output(masker_.finish());
      channel_.send(value);
    };
    if (runner::holds<runner::BuildRequest>(message)) {
      const auto order = runner::unpack<runner::BuildRequest>(message);
      reply(runner::Built{replace_side<BuiltSide>(order.side, order).build(output)});
    } else if (runner::holds<runner::MakeRequest>(message)) {
      reply(make_artifact(*context_, runner::unpack<runner::MakeRequest>(message).build, output));
    } else if (runner::holds<runner::TakeRequest>(message)) {
      const auto request = runner::unpack<runner::TakeRequest>(message);
      replace_side<ReceivedSide>(request.build.side, request);
      reply(runner::Taken{});
    } else {
      reply(run(runner::unpack<runner::RunRequest>(message), output));
    }
  }

 private:
  // The old one gives up its tree first, which the new one may take.
  template <class Kind, class Request>
  Kind& replace_side(Side side, const Request& request) {
    sides_.erase(side);
    return static_cast<Kind&>(*(sides_[side] = std::make_unique<Kind>(*context_, request)));
  }

  runner::Ran run(runner::RunRequest request, const TextSink& output) {
    const auto side = sides_.find(request.side);
    if (side == sides_.end()) throw external_error("{} has not been built", name_of(request.side));
    request.suite = side->second->adapted(std::move(request.suite));
    runner::Ran ran;
    side->second->make_attempt([&](const TreeFolder& tree) {
      if (request.purpose == runner::RunRequest::Purpose::kList) {
        ran.listing = list_suite(request.suite, tree, *shell_, output);
        ran.listing.unsplittable = masker_.mask(ran.listing.unsplittable);
      } else {
        ran.batch = run_suite(request, tree, *shell_, output);
      }
    });
    side->second->check_failures(ran.batch);
    runner::mask_batch(ran.batch, masker_);
    return ran;
  }

  void set_up(runner::Opened& opened) {
    runner::Inventory& inventory = opened.inventory;
    if (request_.gpus.wanted || request_.thorough)
      runner::add_toolkit_versions(inventory.devices, cancel_);
    if (const std::string problem = runner::contradiction(request_.labels, inventory);
        !problem.empty()) {
      throw external_error("{}", problem);
    }
    if (request_.thorough && !inventory.ailments.empty())
      throw external_error("{}", join(inventory.ailments, "; "));
    const Path root = usable_work_root(request_);
    gpus_.emplace(request_.gpus, inventory.devices, cancel_,
                  [&] { channel_.send(runner::Note{"waiting for a free GPU"}); });
    opened.held = gpus_->devices();
    shell_.emplace(request_, root, *gpus_, cancel_);
    if (request_.sandbox || request_.thorough) try_a_command(*shell_, root, request_.sandbox);
    context_.emplace(SideContext{request_, opened.held, root, channel_, *shell_, cancel_});
  }

  void send_output(std::string text) {
    if (!text.empty()) channel_.send(runner::Output{std::move(text)});
  }

  runner::Channel& channel_;
  Cancel cancel_;
  protocol::Masker masker_;
  runner::OpenRequest request_;
  std::optional<GpuHold> gpus_;
  std::optional<SideContext> context_;
  // Destroyed after the shell, which ends stragglers: only then may another session have a tree.
  std::map<Side, std::unique_ptr<HeldSide>> sides_;
  std::optional<Shell> shell_;
};

runner::Fault fault_for(const std::exception& problem) {
  if (const int number = Cancel::received_signal(); number != 0) {
    return {"the worker was stopped by " + Exit{.signal = number}.describe()};
  }
  using Cause = runner::Fault::Cause;
  if (dynamic_cast<const runner::CannotTravel*>(&problem) != nullptr)
    return {problem.what(), Cause::kCannotTravel};
  if (dynamic_cast<const runner::ArtifactLost*>(&problem) != nullptr)
    return {problem.what(), Cause::kArtifactLost};
  const auto* error = dynamic_cast<const Error*>(&problem);
  const bool is_input = error != nullptr && error->kind() == Error::Kind::kInput;
  return {problem.what(), is_input ? Cause::kSource : Cause::kRunner};
}

}  // namespace

bool serve(const Cancel& cancel) {
  const Descriptor input(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  const Descriptor output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  make_transparent(output.get());
  leave_terminal();
  output.write_all(protocol::greeting(), "the pipe");

  const Cancel work = cancel.child();
  runner::Channel channel({input, output}, cancel, work);
  try {
    Conversation conversation(channel, work);
    if (!conversation.open()) return true;
    while (true) conversation.answer(channel.receive());
  } catch (const std::exception& problem) {
    if (channel.was_closed_by_peer()) return true;
    channel.send(fault_for(problem));
    return false;
  }
}

}  // namespace regraft::worker
