#include "server/export/html.h"

#include "absl/strings/str_replace.h"
#include "core/ir/source.h"
#include "core/ir/utf8.h"
#include "core/query/descendants.h"
#include "core/query/describe.h"
#include "core/trace/origin_graph.h"
#include "core/trace/step_names.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"
#include "proto/messages/enum_words.h"
#include "proto/messages/locations.h"
#include "proto/messages/recoveries.h"

namespace canon {
namespace {

using ::llvm::json::Array;
using ::llvm::json::Object;

// Lines that hold weights would be most of the page.
constexpr size_t kMaxLineBytes = 1000;

constexpr char kPage[] =
#include "server/export/viewer/page.inc"
    ;

Array Lines(const std::string& text) {
  Array lines;
  const Source source(text);
  for (int number = 1; const auto line = source.Line(number); ++number) {
    lines.push_back(ToUtf8(line->take_front(kMaxLineBytes)) +
                    (line->size() > kMaxLineBytes ? "..." : ""));
  }
  return lines;
}

uint32_t ShownLine(const record::Position& position) {
  return position.implicit() ? 0 : position.line();
}

Array Ops(const record::Run& run) {
  const Descendants descendants(run);
  Array ops;
  for (OpId id = 0; const record::Op& op : run.ops()) {
    ops.push_back(op.name() == 0
                      ? llvm::json::Value(nullptr)
                      : Object{{"name", OpName(run, id)},
                               {"at", FormatLocations(DescribeOp(run, id))},
                               {"input", ShownLine(op.input())},
                               {"output", ShownLine(op.output())},
                               {"head", HeadOf(run, id)},
                               {"erasedBy", op.erased_by()},
                               {"fate", ToWord(descendants.FateOf(id))}});
    ++id;
  }
  return ops;
}

Array Steps(const record::Run& run, const absl::StatusOr<Snapshots>& diffs) {
  Array steps;
  for (const record::Step& step : run.steps()) {
    const auto number = static_cast<int64_t>(steps.size()) + 1;
    steps.push_back(Object{
        {"name", StepName(run, step)},
        {"kind", ToWord(step.kind())},
        {"iteration", step.iteration()},
        {"pass", StringAt(run, step.pass_name())},
        {"mark", step.failed()        ? "failed"
                 : step.rolled_back() ? "rolled back"
                                      : ""},
        {"root", step.root()},
        {"created", Array(step.created())},
        {"erased", Array(step.erased())},
        {"diff",
         diffs.ok() && diffs->contains(number) ? diffs->at(number).diff : ""}});
  }
  return steps;
}

Array Recoveries(const record::Run& run) {
  Array lines;
  for (const v1::Recovery& recovery : run.recoveries()) {
    lines.push_back(FormatRecovery(recovery));
  }
  return lines;
}

Array Nodes(const record::Run& run) {
  Array nodes;
  for (const record::Node& node : run.nodes()) {
    Array parents;
    bool is_inferred = false;
    for (const auto [parent, reason] :
         llvm::zip(node.parents(), node.reasons())) {
      if (reason != v1::REASON_NOT_FOLLOWED) parents.push_back(parent);
      is_inferred |=
          IsInferred(run, node.step(), static_cast<v1::Reason>(reason));
    }
    nodes.push_back(Object{{"step", node.step()},
                           {"parents", std::move(parents)},
                           {"inferred", is_inferred}});
  }
  return nodes;
}

}  // namespace

std::string ExportHtml(const record::Run& run,
                       const absl::StatusOr<Snapshots>& diffs) {
  std::string data;
  llvm::raw_string_ostream(data) << llvm::json::Value(Object{
      {"id", run.info().run_id()},
      {"name", run.info().input_name()},
      {"outcome", ToWord(run.info().outcome())},
      {"noDiffs", std::string(diffs.status().message())},
      {"input", Lines(InputText(run))},
      {"output", Lines(run.output_text())},
      {"ops", Ops(run)},
      {"steps", Steps(run, diffs)},
      {"recoveries", Recoveries(run)},
      {"nodes", Nodes(run)},
  });
  // The data lies in a script element, which only a '<' could end.
  absl::StrReplaceAll({{"<", "\\u003c"}}, &data);
  return absl::StrReplaceAll(kPage, {{"@RUN@", data}});
}

}  // namespace canon
