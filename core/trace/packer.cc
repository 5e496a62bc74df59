#include "core/trace/packer.h"

#include <future>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/trace/compression.h"
#include "core/trace/step_names.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "llvm/ADT/iterator_range.h"
#include "support/status_macros.h"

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

record::PackedRun WithPatterns(const record::Run& run, std::string blob) {
  record::PackedRun packed;
  for (const auto& [pattern, steps] : CountPatterns(run)) {
    (*packed.mutable_patterns())[pattern] = steps;
  }
  packed.set_blob(std::move(blob));
  return packed;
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
  if (frame.ok()) begun_ = WithPatterns(run_, *std::move(frame));
}

absl::StatusOr<record::PackedRun> Packer::Finish() {
  if (!begun_) {
    CANON_ASSIGN_OR_RETURN(std::string blob, Compress(run_));
    record::PackedRun packed = WithPatterns(run_, std::move(blob));
    *packed.mutable_info() = run_.info();
    return packed;
  }
  // These fields move aside in constant time, so that the rest can be
  // serialized as it is.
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
  *begun_->mutable_info() = run_.info();
  absl::StrAppend(begun_->mutable_blob(), earlier_ops, later_ops, rest);
  CANON_RETURN_IF_ERROR(DecompressedSize(begun_->blob()).status());
  return *std::move(begun_);
}

}  // namespace canon
