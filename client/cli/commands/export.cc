#include "client/cli/commands/export.h"

#include <cerrno>

#include "support/files.h"
#include "support/status_macros.h"

namespace canon::cli {

absl::Status ExportToFile(const SharedFlags& shared,
                          const v1::ExportRunRequest& request,
                          const std::string& path) {
  // Opening a file that is written directly empties it, so the run is looked up
  // first. That also finds a server that is there.
  v1::GetRunRequest lookup;
  lookup.set_run_id(request.run_id());
  CANON_RETURN_IF_ERROR(shared
                            .WithClient([&](const Client& client) {
                              return client.GetRun(lookup);
                            })
                            .status());
  CANON_ASSIGN_OR_RETURN(const Client client, shared.Connect());

  absl::Status exported;
  int write_error = 0;
  const absl::Status written = WriteOutputInPieces(path, [&](Sink sink) {
    exported = client.ExportRunInPieces(request, [&](absl::string_view piece) {
      if (!sink(piece)) write_error = errno;
      return write_error == 0;
    });
    errno = write_error;  // Ending the call has changed it.
    return exported.ok();
  });
  return write_error != 0 || exported.ok() ? written : exported;
}

}  // namespace canon::cli
