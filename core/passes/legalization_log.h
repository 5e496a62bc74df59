// Remembers how the patterns of a dialect conversion failed, so that a failed
// conversion can explain itself.
//
// Legalization nests: once a pattern has applied, the ops that it created are
// legalized in turn, and if one cannot be, the pattern is rolled back.
//
// It serves one conversion, and is not thread-safe.

#ifndef CANON_CORE_PASSES_LEGALIZATION_LOG_H_
#define CANON_CORE_PASSES_LEGALIZATION_LOG_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/rewrite/op_ids.h"
#include "mlir/IR/Operation.h"

namespace mlir {
class FrozenRewritePatternSet;
class TypeConverter;
}  // namespace mlir

namespace canon {

struct ConversionFailure {
  std::optional<OpId> op;
  mlir::Location location;
  std::string explanation;  // It has a line for each pattern.
  // It is the op's name if the pass has no pattern for it.
  std::optional<mlir::OperationName> unhandled;
};

class LegalizationLog {
 public:
  // The conversion uses `patterns`, which must outlive this.
  LegalizationLog(const mlir::FrozenRewritePatternSet& patterns,
                  llvm::StringRef pass)
      : patterns_(patterns), pass_(pass) {}

  // These surround the patterns on one op. It is alive if they all failed.
  void BeginOp() { open_.emplace_back(); }
  void EndOp(mlir::Operation* op, const OpIds& ids, bool is_legalized);

  // These say how a pattern on that op failed. The names must outlive this.
  void NoteNotTried(llvm::StringRef pattern, const char* why);
  void NoteDeclined(llvm::StringRef pattern, std::string reason,
                    const mlir::TypeConverter* converter);
  void NoteRolledBack(llvm::StringRef pattern);

  // Returns whether the patterns failed on the last op.
  bool has_failure() const { return last_failure_ != nullptr; }
  mlir::OperationName failed_op() const { return last_failure_->name; }

  // Explains that failure. The conversion's type converters must still be
  // alive.
  ConversionFailure Explain() const;

 private:
  struct Failure;

  struct Trial {
    llvm::StringRef pattern;
    std::string outcome;
    // It is set if the pattern gave no reason, since the converter may be one.
    const mlir::TypeConverter* converter = nullptr;
    std::shared_ptr<const Failure> cause = nullptr;
  };

  struct Failure {
    std::optional<OpId> id;
    mlir::OperationName name;
    mlir::Location location;
    llvm::SmallVector<mlir::Type> types;  // The operands' types come first.
    unsigned operands;
    std::string unmet_requirement;
    std::vector<Trial> trials;
  };

  void Describe(const Failure& failure, const std::string& margin,
                std::vector<std::string>& lines) const;

  const mlir::FrozenRewritePatternSet& patterns_;
  const std::string pass_;
  std::vector<std::vector<Trial>> open_;
  std::shared_ptr<const Failure> last_failure_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_LEGALIZATION_LOG_H_
