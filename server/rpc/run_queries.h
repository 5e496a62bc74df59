// Answers the questions about one stored run that take more than its index.
//
// It serves one call, and borrows its arguments. It is not thread-safe.

#ifndef CANON_SERVER_RPC_RUN_QUERIES_H_
#define CANON_SERVER_RPC_RUN_QUERIES_H_

#include <string>

#include "absl/status/statusor.h"
#include "canon/v1/trace_service.pb.h"
#include "core/index/indexed_run.h"
#include "core/query/page.h"
#include "llvm/Support/raw_ostream.h"
#include "server/export/replayed_parts.h"
#include "server/rpc/backend.h"

namespace canon {

class RunQueries {
 public:
  RunQueries(const Backend& backend, const Interruption& interruption,
             IndexedRun& run)
      : backend_(backend), interruption_(interruption), run_(run) {}

  const IndexedRun& run() const { return run_; }

  absl::StatusOr<v1::GetRunResponse> GetRun(const v1::GetRunRequest& request);

  absl::StatusOr<v1::ListStepsResponse> ListSteps(
      const v1::ListStepsRequest& request, const Page& page);

  absl::StatusOr<v1::WhyNotResponse> WhyNot(const v1::WhyNotRequest& request,
                                            const Page& page);

  absl::StatusOr<v1::GetViewerPartResponse> GetViewerPart(
      const std::string& name);

  absl::Status Export(const v1::ExportRunRequest& request,
                      llvm::raw_ostream& out);

 private:
  template <typename Work>
  std::invoke_result_t<Work, Executor&, const record::PackedRun&> InTurn(
      Work work);
  Replays replays();

  const Backend& backend_;
  const Interruption& interruption_;
  IndexedRun& run_;
  const v1::RunInfo info_ = run_.info();  // An export may change the run's own.
};

}  // namespace canon

#endif  // CANON_SERVER_RPC_RUN_QUERIES_H_
