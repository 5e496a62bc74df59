#include "server/store/packed_run.h"

#include <utility>

#include "base/status_macros.h"
#include "core/provenance/step_names.h"
#include "core/query/naming.h"
#include "server/store/compression.h"

namespace canon {

absl::StatusOr<PackedRun> Pack(const record::Run& run) {
  CANON_ASSIGN_OR_RETURN(std::string blob, Compress(run));
  return PackedRun{run.info(), CountPatterns(run), std::move(blob)};
}

absl::StatusOr<record::Run> Unpack(const std::string& info,
                                   absl::string_view blob) {
  record::Run run;
  if (!Decompress(blob, run) || !run.mutable_info()->ParseFromString(info)) {
    return absl::DataLossError("the stored run is damaged");
  }
  PutName(run);
  return run;
}

}  // namespace canon
