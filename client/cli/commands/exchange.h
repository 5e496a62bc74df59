// Sends the input of `canon opt`, and writes its output. A large input's
// weights stay here unless the server asks for them.
//
// It is not thread-safe.

#ifndef CANON_CLIENT_CLI_COMMANDS_EXCHANGE_H_
#define CANON_CLIENT_CLI_COMMANDS_EXCHANGE_H_

#include <memory>
#include <optional>
#include <string>
#include "absl/status/statusor.h"
#include "client/cli/commands/opt_flags.h"
#include "client/cli/commands/shared_flags.h"
#include "client/weights/weights.h"
#include "support/mapped_file.h"

namespace canon::cli {

class Exchange {
 public:
  // It borrows both.
  Exchange(const SharedFlags& shared, const OptFlags& flags)
      : shared_(shared), flags_(flags) {}

  // `request` has everything but its input.
  absl::StatusOr<v1::CanonicalizeResponse> Send(
      v1::CanonicalizeRequest& request);

  // `output` is the response's, with what its passes have printed.
  absl::Status Write(const std::string& path, const std::string& output);

 private:
  bool MayKeepWeights(const v1::CanonicalizeRequest& request) const;
  // Returns nothing if all the weights must be sent.
  absl::StatusOr<std::optional<v1::CanonicalizeResponse>> SendStandIns(
      v1::CanonicalizeRequest& request);

  const SharedFlags& shared_;
  const OptFlags& flags_;
  // The input is in one of these two.
  std::unique_ptr<MappedFile> file_;
  std::string piped_;
  // It is set if the response has stand-ins.
  std::optional<Weights> weights_;
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_EXCHANGE_H_
