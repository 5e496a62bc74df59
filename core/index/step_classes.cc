#include "core/index/step_classes.h"

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "core/trace/record_access.h"
#include "core/trace/step_names.h"

namespace canon {
namespace {

index::StepClass ClassOf(const record::Run& head, const record::Step& example,
                         uint32_t op_name) {
  index::StepClass made;
  made.set_kind(example.kind());
  made.set_pattern(StringAt(head, example.pattern_name()));
  made.set_full_name(StringAt(head, example.pattern_full_name()));
  made.set_op(StringAt(head, op_name));
  made.set_pass(StringAt(head, example.pass_name()));
  made.set_rolled_back(example.rolled_back());
  made.set_failed(example.failed());
  made.set_verdict(example.check().verdict());
  return made;
}

using PassKey = std::tuple<std::string_view, uint32_t, uint32_t>;

uint32_t FindOrAddPass(const record::Run& head, const record::Step& step,
                       std::map<PassKey, uint32_t>& known,
                       index::Outline& outline) {
  const std::string_view name = OutermostPass(StringAt(head, step.pass_name()));
  const auto [entry, is_new] =
      known.try_emplace({name, step.anchor_name(), step.pass_occurrence()},
                        outline.passes_size());
  if (is_new) {
    index::Pass& pass = *outline.add_passes();
    pass.set_name(std::string(name));
    pass.set_anchor(StringAt(head, step.anchor_name()));
  }
  return entry->second;
}

}  // namespace

void StepClasses::Add(uint32_t index, const record::Step& step) {
  const int marks = step.check().verdict() << 2 | int{step.failed()} << 1 |
                    int{step.rolled_back()};
  const auto [known, is_new] = example_of_.try_emplace(
      {step.pattern_name(), step.pattern_full_name(), step.pass_name(),
       step.anchor_name(), step.pass_occurrence(), step.kind(), marks},
      examples_.size());
  if (is_new) examples_.push_back(step);
  if (index >= steps_.size()) steps_.resize(index + 1);
  steps_[index] = {known->second, step.root()};
}

index::Outline StepClasses::Finish(const record::Run& head,
                                   llvm::ArrayRef<uint32_t> op_names,
                                   TableWriter& table) {
  index::Outline outline;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, int> class_of;
  std::map<PassKey, uint32_t> passes;
  for (uint32_t number = 0; const Noted step : std::exchange(steps_, {})) {
    const uint32_t op_name =
        step.root < op_names.size() ? op_names[step.root] : 0;
    const auto [known, is_new] =
        class_of.try_emplace({step.example, op_name}, outline.classes_size());
    if (is_new) {
      const record::Step& example = examples_[step.example];
      index::StepClass made = ClassOf(head, example, op_name);
      made.set_pass_index(FindOrAddPass(head, example, passes, outline));
      *outline.add_classes() = std::move(made);
    }
    index::StepClass& own = *outline.mutable_classes(known->second);
    own.set_steps(own.steps() + 1);
    table.Add(++number, known->second);
    outline.mutable_passes(static_cast<int>(own.pass_index()))
        ->set_last_step(number);
  }
  return outline;
}

}  // namespace canon
