// The little that the language server knows of MLIR's syntax, since the client
// links no MLIR. Thread-safe.

#ifndef CANON_CLIENT_CLI_LSP_LEXING_H_
#define CANON_CLIENT_CLI_LSP_LEXING_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace canon::cli {

// Returns the size of the word, string, comment or other character that `text`
// starts with. It is 0 only for an empty text.
size_t TokenSize(absl::string_view text);

// Returns the part of `line` between its indent and any comment. It is empty if
// the line defines an alias, which belongs to no op.
absl::string_view CodeOf(absl::string_view line);

// Returns whether a line holds only the marker that splits an input.
bool HasSplitMarker(absl::string_view text);

// Overwrites the `loc(...)` after each op and argument with spaces. Everything
// else stays in its place, which then becomes its location.
std::string BlankLocations(std::string text);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LSP_LEXING_H_
