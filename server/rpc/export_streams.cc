#include "server/rpc/export_streams.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <functional>
#include <utility>

#include "absl/time/clock.h"
#include "core/query/page.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr int kMaxExports = 8;

// A cancelled export takes a moment to give up its turn. Without a pause, one
// waiter would cancel several.
constexpr absl::Duration kPauseAfterCancel = absl::Seconds(1);

// Cuts a document into pieces. A slow reader holds up `send`, so they do not
// pile up.
class PieceStream final : public llvm::raw_ostream {
 public:
  explicit PieceStream(std::function<bool(const v1::ExportRunResponse&)> send)
      : send_(std::move(send)) {
    SetBufferSize(Page::kMaxBytes);
  }

  ~PieceStream() override {
    is_open_ = false;
    flush();
  }

  absl::Status Finish() {
    flush();
    return is_open_ ? absl::OkStatus() : absl::CancelledError();
  }

 private:
  void write_impl(const char* data, size_t size) override {
    position_ += size;
    v1::ExportRunResponse piece;
    for (llvm::StringRef rest(data, size); is_open_ && !rest.empty();
         rest = rest.substr(Page::kMaxBytes)) {
      piece.set_data(rest.take_front(Page::kMaxBytes).str());
      is_open_ = send_(piece);
    }
  }

  uint64_t current_pos() const override { return position_; }

  const std::function<bool(const v1::ExportRunResponse&)> send_;
  uint64_t position_ = 0;
  bool is_open_ = true;
};

}  // namespace

ExportStreams::ExportStreams(absl::Duration max_stall)
    : max_stall_(max_stall),
      queue_({.working = kMaxExports,
              .max_length = INT_MAX,
              .max_bytes = INT64_MAX}) {}

absl::Status ExportStreams::Send(
    grpc::ServerContext& context, Writer& writer, Call& call,
    absl::FunctionRef<absl::Status(llvm::raw_ostream&)> print) {
  const Interruption while_waiting = [&] {
    absl::Status status = call.interruption()();
    if (status.ok()) CancelLongestStalled();
    return status;
  };
  CANON_ASSIGN_OR_RETURN(const Queue::Turn turn,
                         queue_.Enter(/*bytes=*/0, while_waiting));
  PieceStream out([&](const v1::ExportRunResponse& piece) {
    const bool is_sent = Write(context, writer, piece);
    call.NoteProgress();
    return is_sent;
  });
  CANON_RETURN_IF_ERROR(print(out));
  return out.Finish();
}

bool ExportStreams::Write(grpc::ServerContext& context, Writer& writer,
                          const v1::ExportRunResponse& piece) {
  {
    const absl::MutexLock lock(&mutex_);
    writing_[&context] = absl::Now();
  }
  const bool is_sent = writer.Write(piece);
  const absl::MutexLock lock(&mutex_);
  writing_.erase(&context);
  return is_sent;
}

void ExportStreams::CancelLongestStalled() {
  const absl::MutexLock lock(&mutex_);
  const absl::Time now = absl::Now();
  if (writing_.empty() || now - last_cancel_ < kPauseAfterCancel) return;
  const auto& [context, since] = *std::min_element(
      writing_.begin(), writing_.end(),
      [](const auto& a, const auto& b) { return a.second < b.second; });
  if (now - since < max_stall_) return;
  context->TryCancel();
  last_cancel_ = now;
}

}  // namespace canon
