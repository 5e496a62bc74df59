// Reads the environment. That is thread-safe, since nothing in the program
// changes it.

#ifndef CANON_SUPPORT_ENVIRONMENT_H_
#define CANON_SUPPORT_ENVIRONMENT_H_

#include <cstdlib>
#include <optional>
#include <string>

namespace canon {

// Returns nothing if the variable is unset or empty.
inline std::optional<std::string> Variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace canon

#endif  // CANON_SUPPORT_ENVIRONMENT_H_
