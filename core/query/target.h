// The line or source location that a query asks about. It is a plain value.

#ifndef CANON_CORE_QUERY_TARGET_H_
#define CANON_CORE_QUERY_TARGET_H_

#include <cstdint>
#include <optional>
#include <string>

#include "core/trace/record.pb.h"

namespace canon {

class Target {
 public:
  // Reads "LINE", "FILE:LINE", "FILE:LINE:COLUMN" or a name.
  explicit Target(const std::string& text);

  // Returns the line if the target is a bare line number.
  std::optional<uint32_t> line() const {
    return file_.empty() ? line_ : std::nullopt;
  }

  // Returns whether the input op `op` is there, in the input or by its
  // location.
  bool Matches(const record::Run& run, const record::Op& op) const;

 private:
  bool IsAt(const std::string& file, uint32_t line, uint32_t column) const;

  std::string text_;
  std::string file_;
  std::optional<uint32_t> line_;
  std::optional<uint32_t> column_;
};

}  // namespace canon

#endif  // CANON_CORE_QUERY_TARGET_H_
