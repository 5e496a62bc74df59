// Reads durations as people write them on a command line.

#ifndef CANON_SUPPORT_DURATION_H_
#define CANON_SUPPORT_DURATION_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

namespace canon {

// Reads "250ms", "1m30s", "inf", or a bare number of seconds. `setting` names
// the flag or variable in an error.
inline absl::StatusOr<absl::Duration> ParsePositiveDuration(
    const std::string& setting, const std::string& text) {
  absl::Duration duration;
  if ((absl::ParseDuration(text, &duration) ||
       absl::ParseDuration(text + "s", &duration)) &&
      duration > absl::ZeroDuration()) {
    return duration;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(setting, ": '", text,
                   "' is not a positive duration such as 500ms, 30s or 2m"));
}

}  // namespace canon

#endif  // CANON_SUPPORT_DURATION_H_
