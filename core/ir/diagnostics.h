// Collects the diagnostics of one run as messages of the API.
//
// MLIR's own handler opens whatever file a location names. This one quotes the
// submitted input and nothing else. It is not thread-safe.

#ifndef CANON_CORE_IR_DIAGNOSTICS_H_
#define CANON_CORE_IR_DIAGNOSTICS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "canon/v1/canonicalize.pb.h"
#include "core/ir/source.h"
#include "llvm/ADT/StringRef.h"
#include "mlir/IR/Diagnostics.h"

namespace canon {

class Diagnostics {
 public:
  // `source` must outlive this.
  Diagnostics(const Source& source, std::string input_name);

  // The result of these two is valid until the next diagnostic is added.
  const v1::Diagnostic& Add(mlir::Diagnostic& diagnostic);
  const v1::Diagnostic& Add(v1::Severity severity, mlir::Location location,
                            llvm::StringRef message) {
    return collected_.emplace_back(Entry{Convert(severity, location, message)})
        .diagnostic;
  }

  // Adds one that MLIR's own handler prints.
  const v1::Diagnostic& AddPrinted(mlir::Diagnostic& diagnostic) {
    Add(diagnostic);
    collected_.back().diagnostic.set_is_printed(true);
    return collected_.back().diagnostic;
  }

  // Adds a message about a place in the input; line 0 means all of it.
  void Add(v1::Severity severity, Position position, llvm::StringRef message);

  // Adds a note to the last one, at its place.
  void AddNote(llvm::StringRef message);

  // Adds one that an earlier execution had collected.
  void Add(const v1::Diagnostic& diagnostic) {
    collected_.push_back({diagnostic});
  }

  size_t size() const { return collected_.size(); }

  // Returns whether there is an error after the first `size` diagnostics.
  bool HasErrorSince(size_t size) const;

  // Forgets all but the first `size` diagnostics.
  void Truncate(size_t size) { collected_.resize(size); }

  // Replaces MLIR's own diagnostics with an error for each that is not as the
  // input expects. Returns whether all are.
  bool Verify(v1::VerifyDiagnostics level);

  std::vector<v1::Diagnostic> Take();

 private:
  struct Entry {
    v1::Diagnostic diagnostic;
    bool is_mlirs = false;
    // This many of its first notes were added by us, to name callers.
    int callers = 0;
  };

  v1::Diagnostic Convert(v1::Severity severity, mlir::Location location,
                         llvm::StringRef message) const;
  v1::Diagnostic At(v1::Severity severity, llvm::StringRef file,
                    Position position, llvm::StringRef message) const;

  const Source& source_;
  const std::string input_name_;
  std::vector<Entry> collected_;
};

}  // namespace canon

#endif  // CANON_CORE_IR_DIAGNOSTICS_H_
