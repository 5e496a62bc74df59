#include "core/index/field_scanner.h"

#include <algorithm>
#include <memory>

#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/wire_format_lite.h"
#include "zstd.h"

namespace canon {
namespace {

namespace io = google::protobuf::io;
using Wire = google::protobuf::internal::WireFormatLite;

class ZstdInput final : public io::CopyingInputStream {
 public:
  explicit ZstdInput(absl::string_view blob)
      : input_{blob.data(), blob.size(), 0} {}

  int Read(void* buffer, int size) override {
    ZSTD_outBuffer output = {buffer, static_cast<size_t>(size), 0};
    while (output.pos == 0 && !is_complete()) {
      const bool is_drained = input_.pos == input_.size;
      pending_ = ZSTD_decompressStream(context_.get(), &output, &input_);
      if (ZSTD_isError(pending_) != 0 || (is_drained && output.pos == 0))
        return -1;
    }
    return static_cast<int>(output.pos);
  }

  // Returns whether the last frame has ended, with the right checksum.
  bool is_complete() const {
    return input_.pos == input_.size && pending_ == 0;
  }

 private:
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{
      ZSTD_createDCtx(), ZSTD_freeDCtx};
  ZSTD_inBuffer input_;
  size_t pending_ = 1;
};

}  // namespace

bool FieldScanner::Scan(absl::string_view blob,
                        google::protobuf::MessageLite* rest, OnField on_field) {
  ZstdInput frames(blob);
  io::CopyingInputStreamAdaptor stream(&frames, kPieceBytes);
  io::CodedInputStream input(&stream);
  FieldScanner scanner(input);
  scanner.ReadFields(rest, on_field);
  return scanner.is_intact_ && frames.is_complete();
}

void FieldScanner::ReadFields(google::protobuf::MessageLite* rest,
                              OnField on_field) {
  std::string kept;
  {
    io::StringOutputStream stream(&kept);
    io::CodedOutputStream copy(&stream);
    for (uint32_t tag = 0; is_intact_ && (tag = input_.ReadTag()) != 0;) {
      if (Wire::GetTagWireType(tag) != Wire::WIRETYPE_LENGTH_DELIMITED) {
        is_intact_ = Wire::SkipField(&input_, tag, &copy);
        continue;
      }
      int size = 0;
      if (is_intact_ = input_.ReadVarintSizeAsInt(&size); !is_intact_) break;
      const io::CodedInputStream::Limit outer = input_.PushLimit(size);
      if (!on_field(Wire::GetTagFieldNumber(tag), *this) && rest != nullptr) {
        copy.WriteTag(tag);
        copy.WriteVarint32(size);
        ReadPieces([&copy](llvm::StringRef piece) {
          copy.WriteRaw(piece.data(), static_cast<int>(piece.size()));
        });
      }
      is_intact_ = is_intact_ && input_.Skip(input_.BytesUntilLimit());
      input_.PopLimit(outer);
    }
  }
  is_intact_ = is_intact_ && input_.ConsumedEntireMessage() &&
               (rest == nullptr || rest->MergeFromString(kept));
}

bool FieldScanner::Read(google::protobuf::MessageLite& message) {
  return is_intact_ = is_intact_ &&
                      input_.ReadString(&buffer_, input_.BytesUntilLimit()) &&
                      message.ParseFromString(buffer_);
}

void FieldScanner::ReadPieces(
    absl::FunctionRef<void(llvm::StringRef)> on_piece) {
  while (is_intact_ && input_.BytesUntilLimit() > 0) {
    is_intact_ = input_.ReadString(
        &buffer_, std::min<int>(input_.BytesUntilLimit(), kPieceBytes));
    if (is_intact_) on_piece(buffer_);
  }
}

}  // namespace canon
