// Adds up what each pattern and pass did in two builds. It is not thread-safe.

#ifndef CANON_CORE_QUERY_PATTERN_CHANGES_H_
#define CANON_CORE_QUERY_PATTERN_CHANGES_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "canon/v1/builds.pb.h"
#include "core/trace/record.pb.h"

namespace canon {

enum class Build : uint8_t { kBase, kNew };

// Returns the steps of each pattern and folder that took any.
std::map<std::string, int64_t> StepsByPattern(const record::Usage& usage);

class PatternChanges {
 public:
  // `file` is the same number in both builds. All of the base's runs must come
  // first.
  void Add(Build build, size_t file, const record::Usage& usage);

  bool WasTried(Build build, const std::string& pattern) const;
  // `name` may be that of any step.
  bool HasStep(Build build, const std::string& name) const;

  // Sets `profiled_files`, `patterns` and `passes`.
  void WriteTo(v1::CompareBuildsResponse& response) const;

 private:
  // The arrays are by build.
  struct Totals {
    std::array<bool, 2> was_tried = {};
    std::array<int64_t, 2> steps = {};
    std::array<absl::Duration, 2> time = {};
    // These are the times of the file on which the new build loses most.
    std::array<absl::Duration, 2> worst = {};
  };

  using Times = std::vector<std::pair<Totals*, absl::Duration>>;

  Times TimesOf(const record::Usage& usage);
  bool IsSlower(const Totals& totals) const;

  std::map<std::string, Totals> patterns_;
  std::map<std::string, Totals> passes_;
  std::array<std::set<std::string>, 2> other_steps_;
  std::map<size_t, Times> base_times_;
  int64_t profiled_files_ = 0;
};

}  // namespace canon

#endif  // CANON_CORE_QUERY_PATTERN_CHANGES_H_
