#include "client/cli/shared_flags.h"

#include "base/files.h"
#include "base/json.h"
#include "client/cli/text.h"

namespace canon::cli {

Result SharedFlags::Report(const google::protobuf::Message& response,
                           const std::function<std::string()>& as_text) const {
  CANON_RETURN_IF_ERROR(WriteOutput(
      kStandardStream, wants_json() ? ToJson(response) : Printable(as_text())));
  return ExitStatus::kDone;
}

}  // namespace canon::cli
