#include "core/trace/tracer.h"

#include <utility>

#include "core/ir/source.h"
#include "core/rewrite/op_map.h"
#include "core/trace/compression.h"
#include "core/trace/pass_snapshotter.h"
#include "core/trace/record_access.h"
#include "core/trace/snapshotter.h"
#include "llvm/ADT/DenseMap.h"
#include "proto/messages/stand_in.h"

namespace canon {
namespace {

// Bytecode has no lines, so the trace uses those of the module as text.
llvm::DenseMap<mlir::Operation*, Position> PrintInput(Module& module,
                                                      std::string& text) {
  std::vector<PrintedOp> printed;
  module.Print(mlir::OpPrintingFlags()
                   .enableDebugInfo(false)
                   .useLocalScope(false)
                   .printGenericOpForm(false),
               text, &printed);
  const Source lines(text);
  llvm::DenseMap<mlir::Operation*, Position> positions;
  for (const auto [op, offset] : printed) {
    positions[op] = lines.PositionOf(offset);
  }
  return positions;
}

}  // namespace

Tracer::Tracer(Options options, record::Run& run)
    : options_(std::move(options)), run_(run), strings_(run) {}

Module::Detail Tracer::detail() const {
  return options_.snapshots.diffs ? Module::Detail::kPositionsAndNames
                                  : Module::Detail::kPositions;
}

llvm::SmallVector<Observer*> Tracer::BeginModule(Module& module) {
  options_.recorder.position_of = [&module](mlir::Operation* op) {
    return module.PositionOf(op);
  };
  if (module.is_from_bytecode()) {
    options_.recorder.input_name = {};
    options_.recorder.position_of =
        [positions = PrintInput(module, *run_.mutable_input_text())](
            mlir::Operation* op) {
          const auto entry = positions.find(op);
          return entry == positions.end() ? std::nullopt
                                          : std::optional(entry->second);
        };
  }

  llvm::SmallVector<Observer*> observers;
  // The profiler comes first, so that it stops its clock before the others
  // work.
  if (options_.profile_patterns) {
    observers.push_back(&profiler_);
  }
  observers.push_back(&recorder_.emplace(run_, strings_, options_.recorder));
  observers.push_back(&usage_);
  if (options_.snapshots.passes) {
    snapshotter_ = std::make_unique<PassSnapshotter>(
        module, options_.snapshots, snapshots_, snapshot_bytes_);
  } else if (options_.snapshots.any()) {
    snapshotter_ = std::make_unique<Snapshotter>(module, options_.snapshots,
                                                 snapshots_, snapshot_bytes_);
  }
  if (snapshotter_ != nullptr) observers.push_back(snapshotter_.get());
  if (options_.observer != nullptr) observers.push_back(options_.observer);
  return observers;
}

std::string_view Tracer::PrintOutput(Module& module,
                                     const mlir::OpPrintingFlags& flags) {
  std::string& text = *run_.mutable_output_text();
  const size_t start = text.size();
  std::vector<PrintedOp> printed;
  module.Print(flags, text, &printed);

  OpMap<size_t> parents;
  auto next = printed.begin();
  for (const auto& [op, id] : recorder_->output_ops()) {
    const bool implicit = next == printed.end() || next->op != op;
    const size_t offset =
        implicit ? parents.lookup(op->getParentOp()) : (next++)->offset;
    if (op->getNumRegions() > 0) parents[op] = offset;
    output_offsets_.push_back({id, offset, implicit});
  }
  return std::string_view(text).substr(start);
}

void Tracer::SetChecks(llvm::ArrayRef<v1::Check> checks) {
  for (auto [step, check] : llvm::zip(*run_.mutable_steps(), checks))
    *step.mutable_check() = check;
}

void Tracer::Finish() {
  const Source lines(run_.output_text());
  for (const OutputOffset& each : output_offsets_) {
    const Position at = lines.PositionOf(each.offset);
    record::Position& position = *MutableOpAt(run_, each.op).mutable_output();
    position.set_line(at.line);
    position.set_column(at.column);
    position.set_implicit(each.implicit);
  }
  if (options_.profile_patterns) profiler_.Report(run_);
  if (options_.has_stand_ins) {
    if (run_.input_text().empty()) run_.set_input_text(run_.request().input());
    SpellOutStandIns(*run_.mutable_input_text());
    SpellOutStandIns(*run_.mutable_output_text());
    for (auto& [step, snapshot] : snapshots_) {
      SpellOutStandIns(snapshot.ir_before);
      SpellOutStandIns(snapshot.ir_after);
    }
  }
}

absl::StatusOr<std::string> Tracer::PackUsage() const {
  return Compress(usage_.Report(run_));
}

}  // namespace canon
