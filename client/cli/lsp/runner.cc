#include "client/cli/lsp/runner.h"

#include <optional>
#include <utility>

#include "client/cli/commands/resolve_flags.h"
#include "client/cli/lsp/lexing.h"
#include "client/utf8.h"
#include "support/status_macros.h"

namespace canon::cli {

Runner::Runner(SharedFlags shared, RequestFlags flags)
    : usual_server_(std::move(shared)),
      own_server_(usual_server_),
      flags_(std::move(flags)) {
  // A run for each edit would bury the user's own on the per-user server.
  if (own_server_.NamedServer().empty()) own_server_.local = true;
  // With a second worker, one slow document does not hold up the others.
  own_server_.local_servers->workers = 2;
}

Runner Runner::Until(const std::stop_token& stop) const {
  Runner copy = *this;
  copy.usual_server_.stop = copy.own_server_.stop = stop;
  return copy;
}

absl::StatusOr<v1::CanonicalizeRequest> Runner::MakeRequest(
    const std::string& path, const std::string& text) const {
  RequestFlags flags = flags_;
  CANON_ASSIGN_OR_RETURN(const std::optional<v1::Flag> denied,
                         ResolveFlags(own_server_, flags, flags.operands));
  CANON_RETURN_IF_ERROR(Refuse(denied));
  CANON_RETURN_IF_ERROR(RefuseWrittenFiles(flags));
  if (!flags.operands.empty()) {
    return absl::InvalidArgumentError(
        "the editor sends the files, so `canon lsp` does not take '" +
        flags.operands.front() + "'");
  }
  if (!flags.HasPasses()) flags.passes = {"canonicalize"};
  if (flags.split_markers.empty() && HasSplitMarker(text))
    flags.split_markers = {""};
  CANON_ASSIGN_OR_RETURN(v1::CanonicalizeRequest request, MakeOptions(flags));
  (*request.mutable_labels())[kEditorLabel] = "1";
  request.set_input_name(MaskInvalidUtf8(path));
  request.set_input(text);
  return request;
}

absl::StatusOr<v1::CanonicalizeResponse> Runner::Run(
    const v1::CanonicalizeRequest& request) const {
  return Send(own_server_, flags_, request);
}

}  // namespace canon::cli
