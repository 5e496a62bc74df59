#include "server/export/json.h"

#include "canon/v1/trace_service.pb.h"
#include "core/ir/utf8.h"
#include "core/query/descendants.h"
#include "core/query/describe.h"
#include "core/query/lists.h"
#include "core/trace/origin_graph.h"
#include "proto/messages/json.h"

namespace canon {

std::string ExportJson(const record::Run& run) {
  v1::RunExport all;
  *all.mutable_run() = run.info();
  all.set_input(ToUtf8(InputText(run)));
  all.set_output(ToUtf8(run.output_text()));
  *all.mutable_diagnostics() = run.diagnostics();
  *all.mutable_recoveries() = run.recoveries();
  *all.mutable_profile() = run.profile();
  *all.mutable_steps() =
      ListSteps(run, v1::StepFilter(), Page::Unlimited()).steps();
  *all.mutable_fusions() = ListFusions(run, Page::Unlimited()).fusions();

  const Descendants descendants(run);
  for (const OpId id : FindOps(
           run, [](OpId, const record::Op& op) { return op.name() != 0; })) {
    const record::Op& op = OpAt(run, id);
    v1::RunExport::Entry& entry = *all.add_ops();
    *entry.mutable_op() = DescribeOp(run, id);
    entry.set_fate(descendants.FateOf(id));
    entry.set_created_by(static_cast<int>(op.created_by()));
    entry.set_erased_by(static_cast<int>(op.erased_by()));
    if (!op.survives()) continue;
    for (const Origin& origin : OriginsOf(run, id, kMaxFusedOrigins).list) {
      if (origin.reason == v1::REASON_NOT_FOLLOWED) {
        entry.set_origin_unknown(true);
        continue;
      }
      entry.add_origins(static_cast<int>(origin.op));
      if (origin.inferred)
        entry.add_inferred_origins(static_cast<int>(origin.op));
    }
  }
  return ToJson(all);
}

}  // namespace canon
