#include "server/store/packed_run.h"

#include <utility>

#include "core/query/naming.h"
#include "server/store/compression.h"

namespace canon {

absl::StatusOr<record::Run> Unpack(const std::string& info,
                                   absl::string_view blob) {
  record::Run run;
  // The last frame has the info, so a blob that has lost frames has none.
  if (!Decompress(blob, run) || !run.has_info() ||
      !run.mutable_info()->ParseFromString(info)) {
    return absl::DataLossError("the stored run is damaged");
  }
  PutName(run);
  return run;
}

}  // namespace canon
