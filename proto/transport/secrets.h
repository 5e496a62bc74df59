// Reads bearer tokens, keys and certificates from files.

#ifndef CANON_PROTO_TRANSPORT_SECRETS_H_
#define CANON_PROTO_TRANSPORT_SECRETS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace canon {

inline constexpr char kAuthorizationKey[] = "authorization";
inline constexpr char kBearerPrefix[] = "Bearer ";

// Reads at least one token, one on each line. Blank lines and those that start
// with '#' do not count. An error names `source`, and never quotes it.
absl::StatusOr<std::vector<std::string>> ParseTokens(absl::string_view text,
                                                     const std::string& source);

// Returns the contents of the file that `flag` names, or nothing if it names
// none.
absl::StatusOr<std::string> ReadPem(const char* flag,
                                    const std::optional<std::string>& path);

}  // namespace canon

#endif  // CANON_PROTO_TRANSPORT_SECRETS_H_
