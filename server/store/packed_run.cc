#include "server/store/packed_run.h"

#include <climits>
#include <memory>
#include <utility>

#include "core/provenance/step_names.h"
#include "zstd.h"

namespace canon {
namespace {

// Runs are written far more often than they are read.
constexpr int kCompressionLevel = 1;

ZSTD_CCtx* ThreadCompressor() {
  // Setting one up costs more than compressing a typical run.
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)>
      compressor(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(compressor.get(), ZSTD_c_compressionLevel,
                         kCompressionLevel);
  ZSTD_CCtx_setParameter(compressor.get(), ZSTD_c_checksumFlag, 1);
  return compressor.get();
}

}  // namespace

absl::StatusOr<PackedRun> Pack(const record::Run& run) {
  std::string plain;
  if (!run.SerializeToString(&plain)) {
    return absl::ResourceExhaustedError("the run is larger than 2 GiB");
  }
  std::string blob(ZSTD_compressBound(plain.size()), '\0');
  const size_t size = ZSTD_compress2(ThreadCompressor(), blob.data(),
                                     blob.size(), plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) {
    return absl::InternalError(ZSTD_getErrorName(size));
  }
  blob.resize(size);
  return PackedRun{run.info(), CountPatterns(run), std::move(blob)};
}

absl::StatusOr<record::Run> Unpack(absl::string_view blob) {
  // Its error values are above INT_MAX too.
  const auto size = ZSTD_getFrameContentSize(blob.data(), blob.size());
  if (size <= INT_MAX) {
    std::string plain(size, '\0');
    record::Run run;
    if (ZSTD_decompress(plain.data(), size, blob.data(), blob.size()) == size &&
        run.ParseFromString(plain)) {
      return run;
    }
  }
  return absl::DataLossError("the stored run is damaged");
}

}  // namespace canon
