// Sends exports to their readers, a few at a time, since each holds some tens
// of megabytes for as long as its reader takes. It is thread-safe.

#ifndef CANON_SERVER_RPC_EXPORT_STREAMS_H_
#define CANON_SERVER_RPC_EXPORT_STREAMS_H_

#include <future>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "canon/v1/trace_service.pb.h"
#include "core/rewrite/interruption.h"
#include "grpcpp/support/sync_stream.h"
#include "llvm/Support/raw_ostream.h"
#include "server/rpc/call.h"
#include "server/runtime/queue.h"

namespace canon {

class ExportStreams {
 public:
  using Print =
      absl::FunctionRef<absl::Status(const Interruption&, llvm::raw_ostream&)>;

  // An export whose reader has taken nothing for `max_stall` is ended if
  // another waits for its turn.
  explicit ExportStreams(absl::Duration max_stall);

  // Waits for a turn, and sends what `print` prints.
  absl::Status Send(grpc::ServerWriter<v1::ExportRunResponse>& writer,
                    Call& call, Print print);

 private:
  absl::Status Await(std::future<bool>& write) const;

  const absl::Duration max_stall_;
  Queue queue_;
};

}  // namespace canon

#endif  // CANON_SERVER_RPC_EXPORT_STREAMS_H_
