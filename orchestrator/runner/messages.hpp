// What the two ends of a runner's pipe say. After the greeting the coordinator asks and the worker
// answers, one request at a time:
//
//     OpenRequest  -> Note...                      Opened
//     BuildRequest -> (Want <- Chunk...)... Output...  Built
//     MakeRequest  -> (Lookup <- Found) Output...
//                     (Offer <- WantBlocks) Chunk...  Made
//     TakeRequest  -> (WantBlocks <- Chunk...)     Taken
//     RunRequest   -> Output...                    Ran
//
// Want and WantBlocks may come wherever the worker lacks something.
// The worker may answer any of them with a Fault, and then ends. Closing its input ends it too.
// A change here needs a new protocol::kProtocolVersion.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/project.hpp"
#include "model/batch.hpp"
#include "model/device.hpp"
#include "model/source.hpp"
#include "runner/artifact_manifest.hpp"

namespace regraft::runner {

enum class MessageType : std::uint8_t {
  kHeartbeat,
  kOpenRequest,
  kOpened,
  kBuildRequest,
  kBuilt,
  kRunRequest,
  kRan,
  kWant,
  kChunk,
  kOutput,
  kNote,
  kFault,
  kMakeRequest,
  kLookup,
  kFound,
  kOffer,
  kMade,
  kTakeRequest,
  kTaken,
  kWantBlocks,
};

// A machine, as its worker sees it.
struct Inventory {
  std::string host{};
  std::vector<Device> devices{};
  std::vector<std::string> compilers{};  // Of "nvcc" and "hipcc".
  std::vector<std::string> failures{};   // Why a vendor's tool listed no device.
  std::vector<std::string> ailments{};   // Of devices that still answer.
};

// Which of a machine's GPUs a session takes for itself.
struct GpuClaim {
  static constexpr int kOnlyAsNeeded = 1 << 20;  // For `shared_by`.

  std::vector<std::string> needs{};  // Labels, which each GPU must match.
  bool wanted = false;
  int shared_by = 1;  // It takes an equal share, or as many as `needs` asks for if that is more.
  bool allocated = false;  // A scheduler chose them: it takes all that it sees, as they are.
};

struct OpenRequest {
  static constexpr MessageType kType = MessageType::kOpenRequest;
  std::vector<std::string> labels{};  // The runner's, to be checked.
  GpuClaim gpus{};
  Duration silence_timeout{};
  bool ends_on_silence = false;  // The end of the pipe may never reach the worker.
  bool thorough = false;         // A probe: also refuse an ailing device, and try a command.
  std::string work_dir{};        // Empty: in the user's cache folder.
  std::int64_t max_disk = 0;
  std::string repository{};
  std::string branch{};
  bool trusted = true;
  config::Platform platform{};
  bool restricted = false;  // Jobs inherit only allow-listed variables.
  std::vector<std::string> pass_env{};
  bool sandbox = false;
  std::vector<std::string> sandbox_paths{};
  std::vector<std::string> hidden_paths{};
  std::string user_checkout{};  // Search paths that lead there must lead to the side first.
};

struct Opened {
  static constexpr MessageType kType = MessageType::kOpened;
  Inventory inventory{};
  std::vector<Device> held{};
  std::string refusal{};  // Why this machine cannot serve.
};

struct BuildRequest {
  static constexpr MessageType kType = MessageType::kBuildRequest;
  Side side = Side::kHead;
  Source source{};
  config::Platform platform{};  // As this side defines it.
  CommitId spare{};             // The other side's commit, whose kept build must not make room.
  bool afresh = false;          // Build even if a finished build is there.
};

struct Built {
  static constexpr MessageType kType = MessageType::kBuilt;
  BuildResult result{};  // Without the log, which came as Output.
};

struct MakeRequest {
  static constexpr MessageType kType = MessageType::kMakeRequest;
  BuildRequest build{};
};

// From its answer until Made, nobody else makes an artifact with this key.
struct Lookup {
  static constexpr MessageType kType = MessageType::kLookup;
  ArtifactKey key{};
};

struct Found {
  static constexpr MessageType kType = MessageType::kFound;
  std::vector<BuildDependencies> artifacts{};
};

struct Offer {
  static constexpr MessageType kType = MessageType::kOffer;
  std::string manifest{};  // Packed.
};

struct Made {
  static constexpr MessageType kType = MessageType::kMade;
  BuildResult result{};
  std::optional<std::size_t> found{};  // Which of those in Found serves, if one does.
};

struct TakeRequest {
  static constexpr MessageType kType = MessageType::kTakeRequest;
  BuildRequest build{};
  std::string id{};
  std::string manifest{};  // Packed.
};

struct Taken {
  static constexpr MessageType kType = MessageType::kTaken;
};

// Blocks of an artifact that either end lacks. Each is answered, in order, by one Chunk.
struct WantBlocks {
  static constexpr MessageType kType = MessageType::kWantBlocks;
  std::vector<std::string> hashes{};
};

struct RunRequest {
  enum class Purpose { kRun, kPart, kList };  // Session's `run`, `run_part` and `list`.

  static constexpr MessageType kType = MessageType::kRunRequest;
  Side side = Side::kHead;
  config::Suite suite{};
  std::vector<std::string> tests{};
  Purpose purpose = Purpose::kRun;
};

struct Ran {
  static constexpr MessageType kType = MessageType::kRan;
  Batch batch{};  // Without the log.
  TestListing listing{};
};

// Objects that the worker lacks. Each is answered, in order, by one Chunk or more.
struct Want {
  static constexpr MessageType kType = MessageType::kWant;
  Lineage lineage{};
  std::vector<ObjectName> objects{};
};

inline constexpr std::size_t kMaxChunkBytes = std::size_t{1} << 20U;  // Before compression.

struct Chunk {
  static constexpr MessageType kType = MessageType::kChunk;
  std::string compressed{};
  bool last = false;
};

struct Output {
  static constexpr MessageType kType = MessageType::kOutput;
  std::string text{};
};

// What the worker is waiting for.
struct Note {
  static constexpr MessageType kType = MessageType::kNote;
  std::string text{};
};

struct Fault {
  enum class Cause {
    kRunner,
    kSource,  // The commit cannot be checked out anywhere.
    kCannotTravel,
    kArtifactLost,
  };

  static constexpr MessageType kType = MessageType::kFault;
  std::string problem{};
  Cause cause = Cause::kRunner;
};

}  // namespace regraft::runner
