// The line, value or source location that a query asks about. It is a plain
// value.

#ifndef CANON_CORE_QUERY_TARGET_H_
#define CANON_CORE_QUERY_TARGET_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/index/indexed_run.h"
#include "core/rewrite/op_ids.h"

namespace canon {

class Target {
 public:
  // Reads "LINE", "LINE:COLUMN", "%VALUE", "@FUNCTION:%VALUE", "FILE:LINE",
  // "FILE:LINE:COLUMN" or a name.
  explicit Target(const std::string& text);

  // Returns whether it is a line or a column, without a file.
  bool is_position() const { return file_.empty() && line_; }

  // Returns whether the input op `op` is there, in the input or by its
  // location.
  bool Matches(const RunReader& run, const record::Op& op) const;

  // Returns the input ops that it selects, by id. There is at least one.
  absl::StatusOr<std::vector<OpId>> FindInputOps(const IndexedRun& run) const;

  // Does the same for a position in either text.
  absl::StatusOr<std::vector<OpId>> FindAtPosition(const IndexedRun& run,
                                                   Side side) const;

  // Returns the ops of either text that define the value, if it names one.
  std::vector<OpId> FindDefinitions(const IndexedRun& run, Side side) const;

 private:
  bool IsAt(const std::string& file, uint32_t line, uint32_t column) const;

  std::string text_;
  std::string file_;
  std::optional<uint32_t> line_;
  std::optional<uint32_t> column_;
  std::string value_;
  std::string function_;
};

}  // namespace canon

#endif  // CANON_CORE_QUERY_TARGET_H_
