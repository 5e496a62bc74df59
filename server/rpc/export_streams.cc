#include "server/rpc/export_streams.h"

#include <chrono>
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
constexpr std::chrono::milliseconds kStallPollInterval(50);

// Cuts a document into pieces. A slow reader holds up `send`, so they do not
// pile up.
class PieceStream final : public llvm::raw_ostream {
 public:
  explicit PieceStream(std::function<absl::Status(llvm::StringRef)> send)
      : send_(std::move(send)) {
    SetBufferSize(Page::kMaxBytes);
  }

  ~PieceStream() override {
    status_ = absl::CancelledError();
    flush();
  }

  // Nothing is sent after the first error.
  const absl::Status& status() const { return status_; }

 private:
  void write_impl(const char* data, size_t size) override {
    position_ += size;
    for (llvm::StringRef rest(data, size); status_.ok() && !rest.empty();
         rest = rest.substr(Page::kMaxBytes))
      status_ = send_(rest.take_front(Page::kMaxBytes));
  }

  uint64_t current_pos() const override { return position_; }

  const std::function<absl::Status(llvm::StringRef)> send_;
  uint64_t position_ = 0;
  absl::Status status_;
};

}  // namespace

ExportStreams::ExportStreams(absl::Duration max_stall)
    : max_stall_(max_stall),
      queue_({.working = kMaxExports,
              .max_length = INT_MAX,
              .max_bytes = INT64_MAX}) {}

absl::Status ExportStreams::Send(
    grpc::ServerWriter<v1::ExportRunResponse>& writer, Call& call,
    Print print) {
  // Not even cancelling the call ends a write to a full socket. So the write
  // has a thread of its own, and only it and its piece outlast the turn.
  v1::ExportRunResponse piece;
  std::future<bool> write;
  CANON_ASSIGN_OR_RETURN(const Queue::Turn turn,
                         queue_.Enter(/*bytes=*/0, call.interruption()));
  PieceStream out([&](llvm::StringRef data) {
    piece.set_data(data.data(), data.size());
    write = std::async(std::launch::async, [&] { return writer.Write(piece); });
    absl::Status status = Await(write);
    call.NoteProgress();
    return status;
  });
  const Interruption interruption = [&] {
    return out.status().ok() ? call.interruption()() : out.status();
  };
  CANON_RETURN_IF_ERROR(print(interruption, out));
  out.flush();
  return out.status();
}

absl::Status ExportStreams::Await(std::future<bool>& write) const {
  const absl::Time limit = absl::Now() + max_stall_;
  while (write.wait_for(kStallPollInterval) != std::future_status::ready) {
    if (absl::Now() > limit && queue_.load().length > 0) {
      return absl::AbortedError("nothing was read of this export for " +
                                absl::FormatDuration(max_stall_) +
                                ", so it gave way to one that was waiting");
    }
  }
  return write.get() ? absl::OkStatus() : absl::CancelledError();
}

}  // namespace canon
