// Reads the arguments that `@FILE` stands for, as LLVM's tools do.

#ifndef CANON_CLIENT_CLI_RESPONSE_FILE_H_
#define CANON_CLIENT_CLI_RESPONSE_FILE_H_

#include <string>
#include <string_view>
#include <vector>

namespace canon::cli {

// Splits at white space. Quotes of either kind keep it, and a backslash makes
// the next character an ordinary one.
std::vector<std::string> SplitResponseFile(std::string_view text);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_RESPONSE_FILE_H_
