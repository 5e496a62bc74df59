// A job that is cut into groups of functions, each of which is a job of its
// own.
//
// The groups can run in any order and in any process, and an earlier result can
// stand for a group with the same text. The joined answer is the serial path's.
// This class runs no MLIR, and borrows the job. Its const methods are
// thread-safe.

#ifndef CANON_CORE_DRIVER_GROUPED_JOB_H_
#define CANON_CORE_DRIVER_GROUPED_JOB_H_

#include <cstddef>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "absl/status/statusor.h"
#include "core/driver/compiler_instance.h"
#include "core/driver/executor.h"
#include "core/driver/job.h"
#include "core/groups/group.pb.h"

namespace canon {

class GroupedJob {
 public:
  struct Sizes {
    size_t min_input_bytes = size_t{128} << 10;
    // A larger group is slower to run again after an edit. A smaller one spends
    // more of its time in messages.
    size_t group_bytes = size_t{64} << 10;
  };

  using Results = std::vector<record::GroupResult>;

  // Returns null if the job's options or its text do not suit groups.
  static std::unique_ptr<GroupedJob> From(const Job& job,
                                          const CompilerInstance& compiler,
                                          Sizes sizes);

  explicit GroupedJob(const Job& whole) : whole_(whole) {}

  size_t size() const { return parts_.size(); }
  const record::Group& GroupAt(size_t index) const {
    return parts_[index].group;
  }
  Job JobAt(size_t index) const;

  // Takes the result of each group, which must have an output. Returns nothing
  // if together they show that the module does not suit groups.
  std::optional<Answer> Join(const Results& results);

 private:
  struct Part {
    v1::CanonicalizeRequest request;
    record::Group group;
    int line_offset;
  };

  std::optional<v1::Summary> Summarize(const Results& results) const;
  bool ConfirmsLoadOrder(const Results& results) const;
  // `run` has the output and its places.
  absl::Status Trace(const Results& results, record::Run& run, Answer& answer);

  const Job& whole_;
  std::vector<Part> parts_;
  int header_line_ = 0;
  // The request is compressed while the groups run.
  std::future<absl::StatusOr<std::string>> packed_request_;
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_GROUPED_JOB_H_
