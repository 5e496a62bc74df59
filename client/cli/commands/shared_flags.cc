#include "client/cli/commands/shared_flags.h"

#include "client/cli/format/text.h"
#include "proto/messages/json.h"
#include "support/files.h"

namespace canon::cli {

Result SharedFlags::Report(const google::protobuf::Message& response,
                           const std::function<std::string()>& as_text) const {
  CANON_RETURN_IF_ERROR(WriteOutput(
      kStandardStream, wants_json() ? ToJson(response) : Printable(as_text())));
  return ExitStatus::kDone;
}

}  // namespace canon::cli
