// Sends exports to their readers, a few at a time, since each holds some tens
// of megabytes for as long as its reader takes. It is thread-safe.

#ifndef CANON_SERVER_RPC_EXPORT_STREAMS_H_
#define CANON_SERVER_RPC_EXPORT_STREAMS_H_

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "canon/v1/trace_service.pb.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/sync_stream.h"
#include "llvm/Support/raw_ostream.h"
#include "server/rpc/call.h"
#include "server/runtime/queue.h"

namespace canon {

class ExportStreams {
 public:
  using Writer = grpc::ServerWriter<v1::ExportRunResponse>;

  // An export whose reader has taken nothing for `max_stall` is cancelled if
  // another waits for its turn.
  explicit ExportStreams(absl::Duration max_stall);

  // Waits for a turn, and sends what `print` prints.
  absl::Status Send(grpc::ServerContext& context, Writer& writer, Call& call,
                    absl::FunctionRef<absl::Status(llvm::raw_ostream&)> print);

 private:
  bool Write(grpc::ServerContext& context, Writer& writer,
             const v1::ExportRunResponse& piece);
  void CancelLongestStalled();

  const absl::Duration max_stall_;
  Queue queue_;
  absl::Mutex mutex_;
  // The calls that are in a write, and since when.
  absl::flat_hash_map<grpc::ServerContext*, absl::Time> writing_
      ABSL_GUARDED_BY(mutex_);
  absl::Time last_cancel_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
};

}  // namespace canon

#endif  // CANON_SERVER_RPC_EXPORT_STREAMS_H_
