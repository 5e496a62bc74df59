#include "server/export/viewer_parts.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/query/descendants.h"
#include "core/query/describe.h"
#include "core/query/lists.h"
#include "core/trace/origin_graph.h"
#include "core/trace/step_names.h"
#include "proto/messages/enum_words.h"
#include "proto/messages/json.h"
#include "proto/messages/locations.h"
#include "server/export/viewer_text.h"

namespace canon {
namespace {

using Json = llvm::json::OStream;

constexpr uint64_t kClassesPerPart = 65536;

template <typename Enum>
std::string WordOrNothing(Enum value) {
  return value == 0 ? "" : ToWord(value);
}

template <typename Numbers>
void WriteNumbers(const char* name, const Numbers& numbers, Json& json) {
  json.attributeArray(name, [&] {
    for (const uint32_t each : numbers) json.value(each);
  });
}

void WriteMessage(const char* name, const google::protobuf::Message& message,
                  Json& json) {
  json.attributeBegin(name);
  json.rawValue(ToJson(message));
  json.attributeEnd();
}

void WriteOutline(const index::Outline& outline, Json& json) {
  json.attribute("inputOps", outline.input_ops());
  json.attributeArray("classes", [&] {
    for (const index::StepClass& each : outline.classes()) {
      json.value(llvm::json::Object{
          {"kind", ToWord(each.kind())},
          {"name", StepName(each.kind(), each.pattern(), each.op())},
          {"op", each.op()},
          {"pass", each.pass()},
          {"passIndex", each.pass_index()},
          {"mark", each.failed()        ? "failed"
                   : each.rolled_back() ? "rolled-back"
                                        : ""},
          {"verdict", WordOrNothing(each.verdict())},
          {"steps", each.steps()}});
    }
  });
  json.attributeArray("passes", [&] {
    for (const index::Pass& each : outline.passes()) {
      json.value(
          llvm::json::Object{{"name", each.name()}, {"anchor", each.anchor()}});
    }
  });
}

void WriteRunPart(const IndexedRun& run, Json& json) {
  json.object([&] {
    WriteMessage("about", AboutRun(run), json);
    json.attribute("partSize", kPartSize);
    json.attribute("ops", run.ops_size());
    json.attribute("steps", run.steps_size());
    json.attribute("nodes", run.root().nodes().size());
    json.attribute("inputLines", run.text(Side::kInput).pieces().size());
    json.attribute("outputLines", run.text(Side::kOutput).pieces().size());
    WriteOutline(run.ReadOutline(), json);
  });
}

void WritePosition(const char* name, const record::Position& at, Json& json) {
  json.attributeObject(name, [&] {
    json.attribute("line", at.line());
    json.attribute("column", at.column());
    json.attribute("implicit", at.implicit());
  });
}

void WriteLinks(const IndexedRun& run, Ref ref, Json& json) {
  WriteNumbers("children", run.Find(run.root().children(), ref), json);
  WriteNumbers("heads", OpsWithHead(run, ref), json);
}

void WriteOp(const IndexedRun& run, uint32_t id, Json& json) {
  const auto op = run.op(id);
  if (op->name() == 0) return json.value(nullptr);
  json.object([&] {
    json.attribute("name", *run.string(op->name()));
    json.attribute("at", FormatLocations(DescribeOp(run, id)));
    if (op->is_input()) WritePosition("input", op->input(), json);
    if (op->has_output()) WritePosition("output", op->output(), json);
    json.attribute("head", HeadOf(*op, id));
    json.attribute("createdBy", op->created_by());
    json.attribute("erasedBy", op->erased_by());
    json.attribute("survives", op->survives());
    json.attribute("lostLocation", op->lost_location());
    json.attribute("fate", WordOrNothing(FateOf(run, id)));
    WriteLinks(run, InputRef(id), json);
  });
}

void WriteNode(const IndexedRun& run, uint32_t index, Json& json) {
  const auto node = run.node(index);
  json.object([&] {
    json.attribute("step", node->step());
    WriteNumbers("parents", node->parents(), json);
    json.attributeArray("reasons", [&] {
      for (int at = 0; at < node->reasons_size(); ++at)
        json.value(ToWord(node->reasons(at)));
    });
    json.attributeArray("inferred", [&] {
      for (int at = 0; at < node->reasons_size(); ++at)
        json.value(IsInferred(run, node->step(), node->reasons(at)));
    });
    json.attributeObject("first", [&] {
      const Origin first = FirstOrigin(run, NodeRef(index));
      json.attribute("op", first.op);
      json.attribute("step", first.step);
      json.attribute("reason", ToWord(first.reason));
      json.attribute("inferred", first.inferred);
    });
    WriteLinks(run, NodeRef(index), json);
  });
}

void WriteStepClass(const IndexedRun& run, uint32_t index, Json& json) {
  const auto entry = run.FindUpTo(run.root().classes(), index + 1);
  json.value(entry ? entry->value : 0);
}

void WriteStep(const IndexedRun& run, uint32_t index, Json& json) {
  const auto step = run.step(index + 1);
  json.object([&] {
    json.attributeBegin("class");
    WriteStepClass(run, index, json);
    json.attributeEnd();
    json.attribute("iteration", step->iteration());
    json.attribute("root", step->root());
    WriteNumbers("created", step->created(), json);
    WriteNumbers("modified", step->modified(), json);
    WriteNumbers("replaced", step->replaced(), json);
    WriteNumbers("erased", step->erased(), json);
    if (step->has_check()) WriteMessage("check", step->check(), json);
  });
}

// This is a list that is cut into parts.
struct PartKind {
  const char* name;
  uint64_t items;
  uint64_t items_per_part;
  void (*write_item)(const IndexedRun&, uint32_t, Json&);  // Text has none.
};

std::array<PartKind, 6> PartKindsOf(const IndexedRun& run) {
  return {
      {{"input", run.text(Side::kInput).pieces().size(), kPartSize, nullptr},
       {"output", run.text(Side::kOutput).pieces().size(), kPartSize, nullptr},
       {"ops", run.ops_size(), kPartSize, WriteOp},
       {"nodes", run.root().nodes().size(), kPartSize, WriteNode},
       {"steps", run.steps_size(), kPartSize, WriteStep},
       {"classes", run.steps_size(), kClassesPerPart, WriteStepClass}}};
}

}  // namespace

PartName PartName::Parse(llvm::StringRef name) {
  const auto [kind, digits] = name.split('/');
  uint32_t number = 0;
  if (digits.getAsInteger(10, number)) return {name.str()};
  return {kind.str(), number};
}

std::string PartName::ToString() const {
  return number ? kind + "/" + std::to_string(*number) : kind;
}

std::string WriteJson(absl::FunctionRef<void(Json&)> write) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  stream.SetBuffered();
  Json json(stream);
  write(json);
  stream.flush();
  return text;
}

std::vector<PartName> ListIndexedParts(const IndexedRun& run) {
  std::vector<PartName> names = {{"run"}};
  for (const PartKind& kind : PartKindsOf(run)) {
    for (uint32_t part = 0; part * kind.items_per_part < kind.items; ++part)
      names.push_back({kind.name, part});
  }
  return names;
}

std::optional<std::string> IndexedPart(const IndexedRun& run,
                                       const PartName& name) {
  if (name.ToString() == "run")
    return WriteJson([&](Json& json) { WriteRunPart(run, json); });
  for (const PartKind& kind : PartKindsOf(run)) {
    if (kind.name != name.kind || !name.number) continue;
    const uint64_t first = *name.number * kind.items_per_part;
    const uint64_t end = std::min(first + kind.items_per_part, kind.items);
    if (first >= end) break;
    return WriteJson([&](Json& json) {
      if (kind.write_item == nullptr) {
        return WriteViewerText(
            run, name.kind == "input" ? Side::kInput : Side::kOutput, first + 1,
            end - first, json);
      }
      json.array([&] {
        for (uint64_t at = first; at < end; ++at)
          kind.write_item(run, at, json);
      });
    });
  }
  return std::nullopt;
}

}  // namespace canon
