#include "core/check/trial.h"

#include <utility>

#include "core/check/format_value.h"
#include "mlir/Support/DebugStringHelper.h"

namespace canon::check {
namespace {

using Status = Machine::Status;
using Outcome = Trial::Outcome;

// This is one side of a test.
class Side {
 public:
  Side(const Slice& slice, const Slice::Program& program, Inputs& inputs,
       const Trial::Options& options)
      : machine_(inputs,
                 {.is_source = &program == &slice.before && !options.is_strict,
                  .samples_loops = options.samples_loops,
                  .fuel = options.fuel,
                  .probes = slice.probes.empty() ? nullptr : &slice.probes,
                  .changed = &slice.changed,
                  .path = options.path}) {
    for (const auto [number, input] : llvm::enumerate(slice.inputs)) {
      const bool is_pinned = options.pins != nullptr &&
                             options.pins->contains(input.variable.id) &&
                             !llvm::isa<mlir::ShapedType>(input.variable.type);
      // The machine gives up on such a value only if it is used.
      if (WidthOf(input.variable.type) == 0) {
        inputs_.emplace_back();
        continue;
      }
      inputs_.push_back(
          is_pinned ? Value(options.pins->lookup(input.variable.id))
                    : machine_.Input(input.variable.type, InputId(number),
                                     input.may_be_poison));
    }
    for (const auto& [variable, number] : program.inputs)
      machine_.Bind(variable, inputs_[number]);
    RunProducers(slice);
    RunProgram(program);
    status_ = machine_.status();
    last_op_ = machine_.last_op();
    // Large values are yet to be computed.
    if (status_ != Status::kUndefined) machine_.Resume(options.fuel);
  }

  Machine& machine() { return machine_; }
  // This says how the run ended, or else how the reading of its values did.
  Status status() const { return machine_.ok() ? status_ : machine_.status(); }
  bool has_ended() const {
    return status() == Status::kRunning || status() == Status::kAborted;
  }
  const Node* last_op() const {
    return status_ == Status::kUndefined ? last_op_ : machine_.last_op();
  }
  const Values& inputs() const { return inputs_; }
  const Values& outputs() const { return outputs_; }
  const Event& observed() const { return observed_; }

 private:
  void RunProducers(const Slice& slice) {
    for (const auto [number, op] : llvm::enumerate(slice.producers)) {
      machine_.Execute(*op);
      // Ops outside the slice may have written to it since, and may read it
      // later.
      for (const Variable& result : op->results) {
        const Value value = machine_.ValueOf(result);
        if (machine_.ok() && value.view() != nullptr &&
            value.view()->buffer->id == 0)
          machine_.Havoc(value, result.type, Mix('b', number));
      }
    }
  }

  void RunProgram(const Slice::Program& program) {
    llvm::ArrayRef<Variable> outputs = program.outputs;
    for (const Node* op : program.ops) machine_.Execute(*op);
    if (program.body != nullptr) {
      machine_.Run(*program.body, llvm::ArrayRef(inputs_).take_front(
                                      program.body->front().arguments.size()));
      if (machine_.exit() != nullptr) outputs = machine_.exit()->operands;
    }
    if (!machine_.ok()) return;
    for (const Variable& each : outputs)
      outputs_.push_back(machine_.ValueOf(each));
    observed_ = machine_.Observe(nullptr, outputs);
  }

  Machine machine_;
  Values inputs_;
  Values outputs_;
  Event observed_ = {};
  Status status_ = Status::kRunning;
  const Node* last_op_ = nullptr;
};

std::vector<std::string> DescribeInputs(const Slice& slice, Inputs& inputs,
                                        Side& source) {
  std::vector<std::string> lines;
  const auto describe = [](const Value& value, mlir::Type type) {
    return (WidthOf(type) == 0 ? "anything" : FormatValue(value, type)) +
           " : " + mlir::debugString(type);
  };
  for (const auto [number, input] : llvm::enumerate(slice.inputs)) {
    const mlir::Type type = input.variable.type;
    Value value = source.inputs()[number];
    // The run may have written to a memref.
    if (value.view() != nullptr)
      value = inputs.Make(type, InputId(number)).value_or(value);
    lines.push_back("%arg" + std::to_string(number) + " = " +
                    describe(value, type));
  }
  for (const Event& each : source.machine().assumed())
    lines.push_back("'" + each.op->name().str() + "' gives " +
                    describe(each.values[0], each.variables[0].type));
  return lines;
}

// What an op without semantics makes of slightly other operands is not known.
bool HasNewApplications(Side& source, Side& target) {
  return !llvm::all_of(target.machine().applications(), [&](uint64_t each) {
    return source.machine().applications().contains(each);
  });
}

void CompareEnds(Side& source, Side& target, Refinement& refinement) {
  if (!source.has_ended() || !target.has_ended()) return;
  refinement.CompareEvents();
  if (source.status() != Status::kRunning ||
      target.status() != Status::kRunning)
    return;
  refinement.CompareOutputs(source.observed(), target.observed(),
                            source.outputs(), target.outputs());
  refinement.CompareMemory();
}

Outcome OutcomeOf(const Slice& slice, Side& source, Side& target) {
  for (const Side* side : {&source, &target}) {
    if (!side->has_ended())
      return side->status() == Status::kOutOfFuel ? Outcome::kOutOfFuel
                                                  : Outcome::kGaveUp;
  }
  const bool has_reached = slice.changed.empty() ||
                           source.machine().has_reached_change() ||
                           target.machine().has_reached_change();
  return has_reached ? Outcome::kAgrees : Outcome::kMissed;
}

}  // namespace

Trial Trial::Run(const Slice& slice, Inputs& inputs, const Options& options) {
  Side source(slice, slice.before, inputs, options);
  const auto undefined = [&] {
    return Trial{.outcome = Outcome::kUndefined,
                 .spent = source.machine().spent(),
                 .wish = source.machine().wish()};
  };
  if (source.status() == Status::kUndefined) return undefined();
  if (!source.has_ended() && slice.probes.empty())
    return {.outcome = OutcomeOf(slice, source, source),
            .spent = source.machine().spent()};

  Side target(slice, slice.after, inputs, options);
  Refinement refinement(source.machine(), target.machine(), slice);
  CompareEnds(source, target, refinement);
  if (source.status() == Status::kUndefined) return undefined();
  if (source.has_ended() && target.status() == Status::kUndefined)
    refinement.Fail({"the behaviour", "defined",
                     "undefined at '" + target.last_op()->name().str() + "'"});

  Trial trial = {.outcome = refinement.violation().is_true()
                                ? Outcome::kDiffers
                                : OutcomeOf(slice, source, target),
                 .spent = source.machine().spent() + target.machine().spent()};
  for (Side* side : {&source, &target})
    llvm::append_range(trial.lacking, side->machine().lacking());
  if (inputs.is_symbolic()) {
    const Term& old_undefined = source.machine().undefined();
    const Term& new_undefined = target.machine().undefined();
    trial.violation =
        ~old_undefined &
        (refinement.violation() |
         (old_undefined.hash() == new_undefined.hash() ? Term(false)
                                                       : new_undefined));
    return trial;
  }

  std::optional<Difference> difference = refinement.difference();
  if (difference && HasNewApplications(source, target)) difference.reset();
  // Where the end is out of reach, a wrong value on the way will do.
  if (!difference && !slice.probes.empty() &&
      trial.outcome != Outcome::kAgrees) {
    for (Side* side : {&source, &target}) side->machine().Resume(options.fuel);
    Refinement on_the_way(source.machine(), target.machine(), slice);
    on_the_way.CompareProbes();
    difference = on_the_way.difference();
    if (difference) trial.outcome = Outcome::kDiffers;
  }
  if (trial.outcome != Outcome::kDiffers) return trial;
  for (const auto [input, value] : llvm::zip(slice.inputs, source.inputs())) {
    if (WidthOf(input.variable.type) > 0 && value.rank() == 0 &&
        value.view() == nullptr && !value.scalar().poison.is_true())
      trial.values[input.variable.id] = value.scalar();
  }
  const bool is_doubtful =
      source.machine().is_doubtful() || target.machine().is_doubtful() ||
      options.samples_loops || slice.latitude == Latitude::kFastmath;
  if (difference && slice.is_function && !is_doubtful) {
    source.machine().Resume(options.fuel);
    trial.counterexample = {DescribeInputs(slice, inputs, source),
                            *std::move(difference)};
  }
  return trial;
}

}  // namespace canon::check
