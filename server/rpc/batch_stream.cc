#include "server/rpc/batch_stream.h"

#include <atomic>
#include <list>
#include <string>
#include <thread>
#include <utility>

#include "absl/synchronization/mutex.h"
#include "proto/messages/proto_time.h"
#include "server/rpc/answer.h"
#include "server/rpc/auth.h"
#include "server/rpc/call.h"

namespace canon {
namespace {

constexpr char kRpc[] = "CanonicalizeBatch";

class BatchServer {
 public:
  BatchServer(const Backend& backend, grpc::ServerContext& context,
              BatchStream& stream)
      : backend_(backend), context_(context), stream_(stream) {}

  grpc::Status Run() {
    Work();
    // No helper starts once the reading is over.
    for (std::thread& helper : helpers_) helper.join();
    return draining_ ? grpc::Status(grpc::StatusCode::UNAVAILABLE,
                                    "the server is shutting down")
                     : grpc::Status::OK;
  }

 private:
  void Work() {
    for (v1::CanonicalizeBatchRequest item; Read(item); --busy_) {
      const v1::CanonicalizeBatchResponse result = Answer(item);
      item = {};
      // UNAVAILABLE may also mean that no worker starts, which fails the item.
      if (result.error().code() == grpc::StatusCode::UNAVAILABLE &&
          backend_.lifetime.IsDraining()) {
        draining_ = true;
        continue;
      }
      const absl::MutexLock lock(&writing_);
      stream_.Write(result);  // If it fails, so does the next read.
    }
  }

  bool Read(v1::CanonicalizeBatchRequest& item) {
    const absl::MutexLock lock(&reading_);
    ended_ = ended_ || draining_ || !stream_.Read(&item);
    if (ended_) return false;
    const auto threads = std::ssize(helpers_) + 1;
    if (++busy_ == threads && threads < backend_.options.queue.working) {
      helpers_.emplace_back([this] { Work(); });
    }
    return true;
  }

  v1::CanonicalizeBatchResponse Answer(
      const v1::CanonicalizeBatchRequest& item) {
    v1::CanonicalizeBatchResponse result;
    result.set_id(item.id());
    const Call::Terms terms = {
        .rpc = kRpc,
        .timeout = item.has_timeout() ? FromProto(item.timeout())
                                      : absl::InfiniteDuration(),
        // gRPC lets only a few threads ask about one call at a time.
        .is_cancelled = [this] {
          const absl::MutexLock lock(&asking_);
          return context_.IsCancelled();
        }};
    const absl::Status status =
        Call::Run(backend_, context_, terms, [&](Call& call) -> absl::Status {
          CANON_ASSIGN_OR_RETURN(*result.mutable_response(),
                                 AnswerRequest(backend_, call, item.request()));
          return absl::OkStatus();
        });
    if (!status.ok()) {
      result.mutable_error()->set_code(static_cast<int>(status.code()));
      result.mutable_error()->set_message(std::string(status.message()));
      result.mutable_error()->set_retryable(IsOverload(status));
    }
    return result;
  }

  const Backend& backend_;
  grpc::ServerContext& context_;
  BatchStream& stream_;
  absl::Mutex reading_;
  absl::Mutex writing_;
  absl::Mutex asking_;
  bool ended_ ABSL_GUARDED_BY(reading_) = false;
  std::list<std::thread> helpers_;  // It grows only while `reading_` is held.
  std::atomic<int> busy_ = 0;
  std::atomic<bool> draining_ = false;
};

}  // namespace

grpc::Status ServeBatch(const Backend& backend, grpc::ServerContext& context,
                        BatchStream& stream) {
  // Each item counts as a call. A stream without a valid token is refused as
  // one call, before any item is read.
  if (!CheckToken(backend.options.credentials.tokens, context).ok()) {
    return Call::Serve(backend, context,
                       *v1::CanonicalizeBatchResponse::descriptor(),
                       [](Call&) { return absl::OkStatus(); });
  }
  return BatchServer(backend, context, stream).Run();
}

}  // namespace canon
