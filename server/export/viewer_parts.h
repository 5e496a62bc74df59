// The parts of a run that the viewer loads, as far as they come from the index.
// Each is JSON, and viewer/parts.d.ts describes their fields.

#ifndef CANON_SERVER_EXPORT_VIEWER_PARTS_H_
#define CANON_SERVER_EXPORT_VIEWER_PARTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/index/indexed_run.h"
#include "llvm/Support/JSON.h"

namespace canon {

// A part has this many ops, steps, nodes or lines.
inline constexpr uint64_t kPartSize = 1024;

// This is a name such as "ops/3". The part "run" has no number.
struct PartName {
  static PartName Parse(llvm::StringRef name);
  std::string ToString() const;

  std::string kind;
  std::optional<uint32_t> number = {};
};

std::string WriteJson(absl::FunctionRef<void(llvm::json::OStream&)> write);

std::vector<PartName> ListIndexedParts(const IndexedRun& run);

// Returns nothing unless `name` is in that list.
std::optional<std::string> IndexedPart(const IndexedRun& run,
                                       const PartName& name);

}  // namespace canon

#endif  // CANON_SERVER_EXPORT_VIEWER_PARTS_H_
