#include "server/store/packer.h"

#include <future>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "core/provenance/step_names.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "llvm/ADT/iterator_range.h"
#include "server/store/compression.h"

namespace canon {
namespace {

// Appends `messages` as a field of a serialized message. Each is measured and
// written in one visit, where serializing their owner would fetch them from
// memory twice.
template <typename Messages>
void AppendField(uint32_t number, const Messages& messages,
                 std::string& bytes) {
  constexpr uint32_t kLengthDelimited = 2;
  google::protobuf::io::StringOutputStream stream(&bytes);
  google::protobuf::io::CodedOutputStream output(&stream);
  for (const auto& message : messages) {
    const size_t size = message.ByteSizeLong();
    output.WriteTag(number << 3 | kLengthDelimited);
    output.WriteVarint64(size);
    message.SerializeWithCachedSizes(&output);
  }
}

google::protobuf::ArenaOptions LargeBlocks() {
  google::protobuf::ArenaOptions options;
  options.start_block_size = size_t{16} << 10;
  options.max_block_size = size_t{1} << 20;
  return options;
}

}  // namespace

Packer::Packer()
    : arena_(LargeBlocks()),
      run_(*google::protobuf::Arena::CreateMessage<record::Run>(&arena_)) {}

void Packer::Begin() {
  std::string bytes;
  AppendField(record::Run::kRequestFieldNumber, std::span(&run_.request(), 1),
              bytes);
  AppendField(record::Run::kStepsFieldNumber, run_.steps(), bytes);
  AppendField(record::Run::kNodesFieldNumber, run_.nodes(), bytes);
  absl::StatusOr<std::string> frame = CompressBytes(bytes);
  if (frame.ok()) {
    begun_ = PackedRun{
        .info = {}, .patterns = CountPatterns(run_), .blob = *std::move(frame)};
  }
}

absl::StatusOr<PackedRun> Packer::Finish() {
  if (!begun_) {
    CANON_ASSIGN_OR_RETURN(std::string blob, Compress(run_));
    return PackedRun{run_.info(), CountPatterns(run_), std::move(blob)};
  }
  // Moved aside in constant time, so that the rest can be written as it is.
  record::Run& packed_apart =
      *google::protobuf::Arena::CreateMessage<record::Run>(&arena_);
  packed_apart.mutable_ops()->Swap(run_.mutable_ops());
  packed_apart.mutable_steps()->Swap(run_.mutable_steps());
  packed_apart.mutable_nodes()->Swap(run_.mutable_nodes());
  run_.clear_request();
  const auto pack_ops = [](auto begin, auto end) {
    std::string bytes;
    AppendField(record::Run::kOpsFieldNumber, llvm::make_range(begin, end),
                bytes);
    return CompressBytes(bytes);
  };
  const auto& ops = packed_apart.ops();
  const auto middle = ops.begin() + ops.size() * 2 / 3;
  auto other_thread =
      std::async(std::launch::async, pack_ops, ops.begin(), middle);
  CANON_ASSIGN_OR_RETURN(const std::string later_ops,
                         pack_ops(middle, ops.end()));
  CANON_ASSIGN_OR_RETURN(const std::string rest, Compress(run_));
  CANON_ASSIGN_OR_RETURN(const std::string earlier_ops, other_thread.get());
  begun_->info = run_.info();
  absl::StrAppend(&begun_->blob, earlier_ops, later_ops, rest);
  CANON_RETURN_IF_ERROR(DecompressedSize(begun_->blob).status());
  return *std::move(begun_);
}

}  // namespace canon
