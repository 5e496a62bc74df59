#include "core/trace/tracer.h"

#include <utility>

#include "core/ir/source.h"
#include "core/rewrite/op_map.h"
#include "core/trace/record_access.h"
#include "llvm/ADT/DenseMap.h"

namespace canon {
namespace {

// Bytecode has no lines, so the trace uses those of the module as text.
llvm::DenseMap<mlir::Operation*, Position> PrintInput(Module& module,
                                                      std::string& text) {
  std::vector<PrintedOp> printed;
  module.Print(v1::OutputOptions(), text, &printed);
  const Source lines(text);
  llvm::DenseMap<mlir::Operation*, Position> positions;
  for (const auto [op, offset] : printed) {
    positions[op] = lines.PositionOf(offset);
  }
  return positions;
}

}  // namespace

Tracer::Tracer(const v1::CanonicalizeRequest& request,
               SnapshotRequest snapshots, record::Run& run)
    : request_(request),
      snapshot_request_(std::move(snapshots)),
      run_(run),
      strings_(run) {}

Module::Detail Tracer::detail() const {
  return snapshot_request_.diffs ? Module::Detail::kPositionsAndNames
                                 : Module::Detail::kPositions;
}

llvm::SmallVector<Observer*> Tracer::BeginModule(Module& module,
                                                 bool is_bytecode,
                                                 llvm::StringRef name) {
  if (Overflowed()) return {};
  survivors_.clear();
  options_ = {
      .input_name = name,
      .position_of =
          [&module](mlir::Operation* op) { return module.PositionOf(op); },
      .blocks_may_merge =
          !request_.pass_pipeline().empty() ||
          request_.config().region_simplify() == v1::REGION_SIMPLIFY_AGGRESSIVE,
      .fuse_locations =
          request_.output_options().locations() == v1::LOCATIONS_FUSED,
  };
  if (is_bytecode) {
    options_.input_name = {};
    options_.position_of = [positions =
                                PrintInput(module, *run_.mutable_input_text())](
                               mlir::Operation* op) {
      const auto entry = positions.find(op);
      return entry == positions.end() ? std::nullopt
                                      : std::optional(entry->second);
    };
  }

  llvm::SmallVector<Observer*> observers;
  // First, so that it stops its clock before the others do their work.
  if (request_.trace_options().profile_patterns()) {
    observers.push_back(&profiler_);
  }
  observers.push_back(&recorder_.emplace(run_, strings_, options_, survivors_));
  if (snapshot_request_.any()) {
    observers.push_back(&snapshotter_.emplace(module, snapshot_request_,
                                              snapshots_, snapshot_bytes_));
  }
  return observers;
}

bool Tracer::TakesParts() const {
  return !snapshot_request_.any() &&
         !request_.trace_options().profile_patterns();
}

void Tracer::BeginPart(Part& part,
                       std::optional<PartRecorder>& recorder) const {
  part.run = {
      google::protobuf::Arena::CreateMessage<record::Run>(run_.GetArena()),
      [](record::Run* run) {
        if (run->GetArena() == nullptr) delete run;
      }};
  recorder.emplace(part, options_);
}

bool Tracer::JoinParts(mlir::Operation* root, llvm::MutableArrayRef<Part> parts,
                       const Counts& total, const Crew& crew) {
  recorder_->RecordRootAlone(root);
  SpliceParts(parts, total, crew, strings_, run_, survivors_);
  return total.steps <
         Recorder::MaxSteps(parts.back().place + parts.back().inputs);
}

std::string_view Tracer::PrintOutput(Module& module) {
  std::string& text = *run_.mutable_output_text();
  const size_t start = text.size();
  std::vector<PrintedOp> printed;
  module.Print(request_.output_options(), text, &printed);

  OpMap<size_t> parents;
  auto next = printed.begin();
  for (const auto& [op, id] : survivors_) {
    const bool implicit = next == printed.end() || next->op != op;
    const size_t offset =
        implicit ? parents.lookup(op->getParentOp()) : (next++)->offset;
    if (op->getNumRegions() > 0) parents[op] = offset;
    output_offsets_.push_back({id, offset, implicit});
  }
  return std::string_view(text).substr(start);
}

bool Tracer::Finish() {
  if (Overflowed()) return false;
  const Source lines(run_.output_text());
  for (const OutputOffset& each : output_offsets_) {
    const Position at = lines.PositionOf(each.offset);
    record::Position& position = *MutableOpAt(run_, each.op).mutable_output();
    position.set_line(at.line);
    position.set_column(at.column);
    position.set_implicit(each.implicit);
  }
  for (v1::PatternProfile& profile : profiler_.Report()) {
    *run_.add_profile() = std::move(profile);
  }
  return true;
}

}  // namespace canon
