#include "core/trace/compression.h"

#include <climits>
#include <memory>

#include "zstd.h"

namespace canon {
namespace {

// Runs are written far more often than they are read. Below level 1 zstd builds
// no tables of byte frequencies, which is most of its time on a small run.
int LevelFor(size_t bytes) { return bytes < (size_t{64} << 10) ? -1 : 1; }

ZSTD_CCtx* ThreadCompressor(int level) {
  // Setting up a context costs more than compressing a typical run.
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)>
      compressor(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(compressor.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(compressor.get(), ZSTD_c_checksumFlag, 1);
  return compressor.get();
}

absl::Status TooLarge() {
  return absl::ResourceExhaustedError("the run is larger than 2 GiB");
}

}  // namespace

absl::StatusOr<std::string> Compress(
    const google::protobuf::MessageLite& message) {
  std::string plain;
  if (!message.SerializeToString(&plain)) return TooLarge();
  return CompressBytes(plain);
}

absl::StatusOr<std::string> CompressBytes(absl::string_view plain) {
  const size_t room = ZSTD_compressBound(plain.size());
  const auto buffer = std::make_unique_for_overwrite<char[]>(room);
  const size_t size =
      ZSTD_compress2(ThreadCompressor(LevelFor(plain.size())), buffer.get(),
                     room, plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) {
    return absl::InternalError(ZSTD_getErrorName(size));
  }
  return std::string(buffer.get(), size);
}

absl::StatusOr<size_t> DecompressedSize(absl::string_view blob) {
  size_t size = 0;
  while (!blob.empty()) {
    const size_t frame = ZSTD_findFrameCompressedSize(blob.data(), blob.size());
    if (ZSTD_isError(frame) != 0)
      return absl::DataLossError(ZSTD_getErrorName(frame));
    // The function's error values are above INT_MAX too.
    const auto content = ZSTD_getFrameContentSize(blob.data(), frame);
    if (content > INT_MAX - size) return TooLarge();
    size += content;
    blob.remove_prefix(frame);
  }
  return size;
}

bool Decompress(absl::string_view blob,
                google::protobuf::MessageLite& message) {
  const absl::StatusOr<size_t> size = DecompressedSize(blob);
  if (blob.empty() || !size.ok()) return false;
  const auto plain = std::make_unique_for_overwrite<char[]>(*size);
  return ZSTD_decompress(plain.get(), *size, blob.data(), blob.size()) ==
             *size &&
         message.ParseFromArray(plain.get(), static_cast<int>(*size));
}

}  // namespace canon
