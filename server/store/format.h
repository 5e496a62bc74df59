// The version number of the stored format, which both databases share.
// docs/storage.md describes the format and says when the number must change.

#ifndef CANON_SERVER_STORE_FORMAT_H_
#define CANON_SERVER_STORE_FORMAT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace canon {

inline constexpr int kStoreFormat = 5;

// Fails for a newer format, which this program could damage by writing to it.
inline absl::Status CheckStoreFormat(int64_t format) {
  if (format <= kStoreFormat) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("it has format ", format,
                   ", from a newer canond than this one, which knows format ",
                   kStoreFormat));
}

}  // namespace canon

#endif  // CANON_SERVER_STORE_FORMAT_H_
