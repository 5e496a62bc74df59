#include "core/passes/legalization_log.h"

#include <utility>

#include "core/passes/spirv_requirements.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Support/DebugStringHelper.h"
#include "mlir/Transforms/DialectConversion.h"

namespace canon {
namespace {

constexpr size_t kMaxLines = 60;
constexpr size_t kMaxLineBytes = 500;

// A conversion pattern is not even called if an operand's type does not
// convert.
std::string FindUnconvertedType(const mlir::TypeConverter& converter,
                                llvm::ArrayRef<mlir::Type> types) {
  for (const mlir::Type type : types) {
    llvm::SmallVector<mlir::Type> converted;
    if (mlir::failed(converter.convertType(type, converted)))
      return "; its type converter does not convert '" +
             mlir::debugString(type) + "'";
  }
  return "";
}

}  // namespace

void LegalizationLog::EndOp(mlir::Operation* op, const OpIds& ids,
                            bool is_legalized) {
  std::vector<Trial> trials = std::move(open_.back());
  open_.pop_back();
  last_failure_ = nullptr;
  if (is_legalized) return;
  llvm::SmallVector<mlir::Type> types;
  for (const mlir::Value operand : op->getOperands()) {
    if (operand) types.push_back(operand.getType());
  }
  const auto operands = static_cast<unsigned>(types.size());
  llvm::append_range(types, op->getResultTypes());
  const bool targets_spirv =
      llvm::StringRef(pass_).contains("spirv") &&
      op->getContext()->getLoadedDialect("spirv") != nullptr;
  last_failure_ = std::make_shared<Failure>(Failure{
      ids.Find(op), op->getName(), op->getLoc(), std::move(types), operands,
      targets_spirv && !trials.empty() ? FindUnmetSpirvRequirement(op) : "",
      std::move(trials)});
}

void LegalizationLog::NoteNotTried(llvm::StringRef pattern, const char* why) {
  open_.back().push_back({pattern, std::string("was not tried, as ") + why});
}

void LegalizationLog::NoteDeclined(llvm::StringRef pattern, std::string reason,
                                   const mlir::TypeConverter* converter) {
  open_.back().push_back(
      reason.empty() ? Trial{pattern, "declined, and gave no reason", converter}
                     : Trial{pattern, "declined: " + std::move(reason)});
}

void LegalizationLog::NoteRolledBack(llvm::StringRef pattern) {
  open_.back().push_back({.pattern = pattern,
                          .outcome = "applied, but was rolled back",
                          .cause = std::move(last_failure_)});
}

ConversionFailure LegalizationLog::Explain() const {
  // A type converter may complain about a type that it was never given before.
  const mlir::ScopedDiagnosticHandler silence(
      last_failure_->location.getContext(), [](mlir::Diagnostic&) {});
  std::vector<std::string> lines = {
      "the pass " + pass_ + " could not legalize '" +
      last_failure_->name.getStringRef().str() + "':"};
  Describe(*last_failure_, "  ", lines);
  if (lines.size() > kMaxLines) {
    lines[kMaxLines] = "  and more";
    lines.resize(kMaxLines + 1);
  }
  for (std::string& line : lines) {
    if (line.size() > kMaxLineBytes)
      line.replace(kMaxLineBytes, line.size(), "...");
  }
  return {last_failure_->id, last_failure_->location, llvm::join(lines, "\n"),
          patterns_.getOpSpecificNativePatterns().contains(last_failure_->name)
              ? std::nullopt
              : std::optional(last_failure_->name)};
}

void LegalizationLog::Describe(const Failure& failure,
                               const std::string& margin,
                               std::vector<std::string>& lines) const {
  if (!failure.unmet_requirement.empty())
    lines.push_back(margin + failure.unmet_requirement);
  const bool has_own_patterns =
      patterns_.getOpSpecificNativePatterns().contains(failure.name);
  if (!has_own_patterns) {
    lines.push_back(margin + "the pass has no pattern for '" +
                    failure.name.getStringRef().str() +
                    "', so another pass must convert it first");
  } else if (failure.trials.empty()) {
    lines.push_back(margin +
                    "the driver set the patterns for it aside, as the ops that "
                    "they declare to create cannot be legalized");
  }
  for (const Trial& trial : failure.trials) {
    if (lines.size() > kMaxLines) return;
    std::string line =
        margin + "pattern " + trial.pattern.str() + " " + trial.outcome;
    if (trial.converter != nullptr)
      line += FindUnconvertedType(*trial.converter, failure.types);
    if (trial.cause == nullptr) {
      lines.push_back(std::move(line));
      continue;
    }
    const llvm::ArrayRef types = trial.cause->types;
    const auto signature = mlir::FunctionType::get(
        failure.location.getContext(), types.take_front(trial.cause->operands),
        types.drop_front(trial.cause->operands));
    lines.push_back(line + ", as it left '" +
                    trial.cause->name.getStringRef().str() +
                    "' : " + mlir::debugString(signature) +
                    ", which could not be legalized in turn:");
    Describe(*trial.cause, margin + "  ", lines);
  }
}

}  // namespace canon
