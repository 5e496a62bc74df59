// The engine as a library: a request in, a result out. It opens no socket or
// file and starts no process.
//
// Thread-safe: requests run in parallel, each on its caller's thread unless it
// is allowed more, and no answer depends on another request. MLIR recurses over
// nested regions, so that thread wants a stack of kEngineStackBytes.

#ifndef CANON_CORE_ENGINE_H_
#define CANON_CORE_ENGINE_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "canon/v1/patterns.pb.h"
#include "core/run_control.h"
#include "core/trace/snapshots.h"

namespace mlir {
class DialectRegistry;
}  // namespace mlir

namespace canon {

inline constexpr size_t kEngineStackBytes = size_t{128} << 20;

struct EngineOptions {
  // Adds to the upstream dialects.
  std::function<void(mlir::DialectRegistry&)> register_dialects;
  // Without reuse every module gets a new context. The answers are the same.
  bool reuse_contexts = true;
};

class Engine {
 public:
  explicit Engine(const EngineOptions& options = {});
  ~Engine();

  // Fails for bad options, a limit or an interruption. Bad IR is a normal
  // response. Rewrites that cycle or build invalid IR are left out; surviving
  // those that crash or hang takes a supervisor.
  absl::StatusOr<v1::CanonicalizeResponse> Canonicalize(
      const v1::CanonicalizeRequest& request, const RunControl& control = {});

  // Canonicalize in parts, for a supervisor: Check once, which reads no IR, and
  // then Try with the plans of a Planner until there is a response.
  absl::Status Check(const v1::CanonicalizeRequest& request);
  absl::StatusOr<TryResult> Try(const v1::CanonicalizeRequest& request,
                                const record::Plan& plan,
                                const RunControl& control = {});

  // Takes snapshots of a recorded run by running it again. Fails unless that
  // gives the same output, and the same steps up to the last snapshot.
  absl::StatusOr<Snapshots> Replay(const record::Run& run,
                                   const SnapshotRequest& wanted,
                                   const RunControl& control = {});

  absl::StatusOr<v1::ListPatternsResponse> ListPatterns(
      const v1::ListPatternsRequest& request);

  static absl::StatusOr<v1::ListPassesResponse> ListPasses(
      const v1::ListPassesRequest& request);

  // Sorted.
  std::vector<std::string> Dialects() const;

  // Runs `chore` once on each of the threads that help with large modules.
  // Unlike the rest, it must not be called from two threads at once.
  void RunOnEachHelper(const std::function<void()>& chore);

  // The most threads that are of use to one run on this machine.
  static int MaxThreads();

  static std::string MlirVersion();

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace canon

#endif  // CANON_CORE_ENGINE_H_
