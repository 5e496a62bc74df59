#include "core/check/conversion_step.h"

#include <algorithm>

#include "core/check/rewritten_ops.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

namespace canon::check {
namespace {

bool IsMaterialization(mlir::Operation* op) {
  return llvm::isa_and_nonnull<mlir::UnrealizedConversionCastOp>(op) &&
         op->getNumOperands() == 1 && op->getNumResults() == 1;
}

}  // namespace

void ConversionStep::Begin(mlir::Operation* op) {
  root_ = op;
  source_ = op->getNumRegions() == 0 && op->getNumResults() > 0
                ? copier_.CopyOp(op)
                : nullptr;
  operands_ = op->getOperands();
  results_.reset();
  has_replaced_others_ = false;
  created_.clear();
}

void ConversionStep::NoteReplaced(mlir::Operation* op,
                                  mlir::ValueRange values) {
  has_replaced_others_ |= op != root_ && !created_.contains(op);
  if (values.size() != op->getNumResults() ||
      llvm::is_contained(values, mlir::Value()))
    return;
  if (op == root_) results_ = values;
  for (const auto [result, value] : llvm::zip(op->getResults(), values))
    replacements_[result] = value;
}

// The values in `replacements_` may dangle, so they are only compared.
std::optional<size_t> ConversionStep::OperandFor(mlir::Value value) const {
  for (auto [number, operand] : llvm::enumerate(operands_)) {
    mlir::Value version = operand;
    for (size_t hops = 0; version && hops <= replacements_.size();
         ++hops, version = replacements_.lookup(version)) {
      if (version == value) return number;
    }
  }
  return std::nullopt;
}

bool ConversionStep::AddProducers(mlir::Value value, Slice& slice) {
  const Variable variable = copier_.CopyValue(value);
  if (variable.constant != nullptr || !defined_.insert(value).second)
    return true;
  if (const std::optional<size_t> number = OperandFor(value)) {
    const Variable& operand = source_->operands[*number];
    const auto* first = llvm::find_if(
        source_->operands,
        [&](const Variable& each) { return each.id == operand.id; });
    if (operand.constant == nullptr) {
      slice.after.inputs.emplace_back(variable,
                                      first - source_->operands.begin());
      return AreInterchangeable(operand.type, variable.type);
    }
  }
  mlir::Operation* const op = value.getDefiningOp();
  if (!created_.contains(op) && !IsMaterialization(op)) return false;
  llvm::SetVector<mlir::Value> used(op->operand_begin(), op->operand_end());
  mlir::getUsedValuesDefinedAbove(op->getRegions(), used);
  defined_.insert(op->result_begin(), op->result_end());
  if (!llvm::all_of(
          used, [&](mlir::Value each) { return AddProducers(each, slice); }))
    return false;
  slice.after.ops.push_back(targets_.emplace_back(copier_.CopyOp(op)).get());
  return true;
}

std::optional<Finding> ConversionStep::Examine(Examiner& examiner) {
  if (source_ == nullptr || source_->effect != Effect::kNone || !results_ ||
      has_replaced_others_)
    return std::nullopt;
  if (llvm::any_of(created_, [](mlir::Operation* op) {
        return !mlir::isMemoryEffectFree(op);
      }))
    return std::nullopt;
  defined_.clear();
  targets_.clear();
  Slice slice;
  slice.before.ops = {source_.get()};
  for (const auto [number, operand] : llvm::enumerate(source_->operands)) {
    slice.inputs.push_back({operand, /*may_be_poison=*/false});
    if (operand.constant == nullptr &&
        llvm::none_of(slice.before.inputs, [&](const auto& each) {
          return each.first.id == operand.id;
        }))
      slice.before.inputs.emplace_back(operand, number);
  }
  for (const auto [result, value] : llvm::zip(source_->results, *results_)) {
    if (!AreInterchangeable(result.type, value.getType()) ||
        !AddProducers(value, slice))
      return std::nullopt;
    slice.before.outputs.push_back(result);
    slice.after.outputs.push_back(copier_.CopyValue(value));
  }
  slice.ForEachOp([&](const Node& op) {
    slice.latitude = std::max(slice.latitude, LatitudeOf(op));
  });
  Pins pins;
  return examiner.Examine(slice, pins);
}

}  // namespace canon::check
