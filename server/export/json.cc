#include "server/export/json.h"

#include <utility>

#include "canon/v1/trace_service.pb.h"
#include "core/query/descendants.h"
#include "core/query/describe.h"
#include "core/trace/origin_graph.h"
#include "server/export/json_filler.h"

namespace canon {
namespace {

v1::RunExport::Entry DescribeEntry(const IndexedRun& run, OpId id) {
  const auto op = run.op(id);
  v1::RunExport::Entry entry;
  *entry.mutable_op() = DescribeOp(run, id);
  if (op->is_input()) entry.set_fate(FateOf(run, id));
  entry.set_created_by(static_cast<int>(op->created_by()));
  entry.set_erased_by(static_cast<int>(op->erased_by()));
  if (!op->survives()) return entry;
  for (const Origin& origin : OriginsOf(run, id, kMaxFusedOrigins).list) {
    if (origin.reason == v1::REASON_NOT_FOLLOWED) {
      entry.set_origin_unknown(true);
      continue;
    }
    entry.add_origins(static_cast<int>(origin.op));
    if (origin.inferred)
      entry.add_inferred_origins(static_cast<int>(origin.op));
  }
  return entry;
}

void AddStep(const IndexedRun& run, int64_t number, JsonFiller& steps) {
  constexpr size_t kMaxOpsAtOnce = 1000;
  const auto step = run.step(number);
  if (CountOps(*step) <= kMaxOpsAtOnce) {
    steps.AddItem(DescribeStep(run, number));
    return;
  }
  // A pass's own step may touch every op of the module.
  JsonFiller item(DescribeStepBriefly(run, number), steps);
  for (const auto& [field, ids] : {std::pair("created", &step->created()),
                                   std::pair("modified", &step->modified()),
                                   std::pair("replaced", &step->replaced()),
                                   std::pair("erased", &step->erased())}) {
    item.FillList(field, [&] {
      for (int at = 0; at < ids->size() && run.ok(); ++at)
        item.AddItem(DescribeOp(run, ids->Get(at)));
    });
  }
}

}  // namespace

void ExportJson(const IndexedRun& run, llvm::raw_ostream& out) {
  const record::Run about = run.ReadAbout();
  v1::RunExport outer;
  *outer.mutable_run() = run.info();
  *outer.mutable_diagnostics() = about.diagnostics();
  *outer.mutable_recoveries() = about.recoveries();
  *outer.mutable_profile() = about.profile();
  *outer.mutable_pass_profile() = about.pass_profile();

  JsonFiller json(outer, out);
  json.FillText("input", [&](JsonFiller::TextSink write) {
    run.ReadText(Side::kInput, write);
  });
  json.FillText("output", [&](JsonFiller::TextSink write) {
    run.ReadText(Side::kOutput, write);
  });
  json.FillList("ops", [&] {
    for (OpId id = 0; id < run.ops_size() && run.ok(); ++id) {
      if (run.op(id)->name() != 0) json.AddItem(DescribeEntry(run, id));
    }
  });
  json.FillList("steps", [&] {
    for (int64_t number = 1; number <= run.steps_size() && run.ok(); ++number)
      AddStep(run, number, json);
  });
  json.FillList("fusions", [&] {
    run.Scan(run.root().fusions(), /*first=*/0, [&](uint64_t, OpId op) {
      json.AddItem(DescribeFusion(run, op));
      return run.ok();
    });
  });
}

}  // namespace canon
