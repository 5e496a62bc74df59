#include "core/groups/merge_groups.h"

#include <utility>
#include <vector>

#include "core/trace/record_access.h"
#include "core/trace/string_table.h"
#include "llvm/ADT/STLExtras.h"

namespace canon {

void ShiftLines(const record::GroupPlace& place, record::Run& run) {
  for (record::Op& op : *run.mutable_ops()) {
    if (op.has_input())
      op.mutable_input()->set_line(op.input().line() + place.input_lines());
    if (op.has_output())
      op.mutable_output()->set_line(op.output().line() + place.output_lines());
  }
}

void CompleteRoot(const record::Run& group, StringTable& strings,
                  record::Op& root) {
  const auto copy = [&](uint32_t index) {
    return strings.IndexOf(StringAt(group, index));
  };
  const record::Op lines = std::exchange(root, group.ops(0));
  root.mutable_input()->set_line(lines.input().line());
  root.mutable_output()->set_line(lines.output().line());
  root.set_name(copy(root.name()));
  for (record::Place& place : *root.mutable_places()) {
    place.set_file_name(copy(place.file_name()));
    place.set_name(copy(place.name()));
  }
}

record::GroupTrace ToRecord(const FunctionTrace& layout) {
  record::GroupTrace group;
  group.set_outer_ops(layout.outer_ops);
  group.set_inputs(layout.inputs);
  for (const Span& each : layout.spans) {
    record::Span& span = *group.add_spans();
    span.set_order(each.order);
    span.set_is_module_wide(each.is_module_wide);
    span.set_steps(each.end.steps);
    span.set_ops(each.end.ops);
    span.set_nodes(each.end.nodes);
  }
  return group;
}

FunctionTrace LayoutOf(const record::GroupTrace& group) {
  FunctionTrace layout = {.outer_ops = group.outer_ops(),
                          .inputs = group.inputs()};
  for (const record::Span& span : group.spans()) {
    layout.spans.push_back({.order = span.order(),
                            .is_module_wide = span.is_module_wide(),
                            .begin = TotalOf(layout),
                            .end = {span.steps(), span.ops(), span.nodes()}});
  }
  return layout;
}

void MergeGroups(record::Run& run) {
  if (run.groups().empty()) return;
  StringTable strings(run);
  CompleteRoot(run.groups(0).run(), strings, *run.mutable_ops(0));
  std::vector<FunctionTrace> traces;
  for (auto [group, place] :
       llvm::zip(*run.mutable_groups(), run.group_places())) {
    ShiftLines(place, *group.mutable_run());
    traces.emplace_back(LayoutOf(group)).run = group.mutable_run();
  }
  MergeTraces(traces, TotalOf(PlaceTraces(traces)), /*threads=*/nullptr, run,
              strings);
  run.clear_groups();
  run.clear_group_places();
}

}  // namespace canon
