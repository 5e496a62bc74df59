// The engine as a library, for a program that wants no server. It opens no
// socket or file and starts no process. It is a thin layer over core/driver.
//
// It is thread-safe: each request runs on its caller's thread, and no answer
// depends on another request. That thread needs a stack of kEngineStackBytes.

#ifndef CANON_CORE_ENGINE_H_
#define CANON_CORE_ENGINE_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "canon/v1/patterns.pb.h"
#include "core/driver/engine_options.h"
#include "core/run_control.h"
#include "core/trace/snapshots.h"

namespace canon {

class CompilerInstance;

class Engine {
 public:
  explicit Engine(const EngineOptions& options = {});
  ~Engine();

  // Fails for bad options, a limit or an interruption. Bad IR is a normal
  // response. Rewrites that cycle or build invalid IR are left out, but it
  // takes the server to outlive those that crash or hang.
  absl::StatusOr<v1::CanonicalizeResponse> Canonicalize(
      const v1::CanonicalizeRequest& request, const RunControl& control = {});

  // These are the parts of Canonicalize, for a caller with a recovery loop of
  // its own. Check reads no IR. Try is one serial execution.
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

  // See core/driver/compiler_instance.h for these.
  std::vector<std::string> Dialects() const;
  void RunOnEachHelper(const std::function<void()>& task);
  static int MaxThreads();
  static std::string MlirVersion();

 private:
  const std::unique_ptr<CompilerInstance> compiler_;
};

}  // namespace canon

#endif  // CANON_CORE_ENGINE_H_
