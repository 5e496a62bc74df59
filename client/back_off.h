// Computes the waits between retries, which double each time. Not thread-safe.

#ifndef CANON_CLIENT_BACK_OFF_H_
#define CANON_CLIENT_BACK_OFF_H_

#include <algorithm>

#include "absl/random/random.h"
#include "absl/time/time.h"

namespace canon {

class BackOff {
 public:
  explicit BackOff(absl::Duration longest) : longest_(longest) {}

  // Returns the next wait, which is at least `shortest`.
  absl::Duration Next(absl::Duration shortest) {
    last_ = std::max(shortest, std::min(2 * last_, longest_));
    // The random factor keeps clients that were refused together from all
    // coming back at the same moment.
    return last_ * absl::Uniform(absl::BitGen(), 1.0, 1.5);
  }

  void Reset() { last_ = absl::ZeroDuration(); }

 private:
  const absl::Duration longest_;
  absl::Duration last_;
};

}  // namespace canon

#endif  // CANON_CLIENT_BACK_OFF_H_
