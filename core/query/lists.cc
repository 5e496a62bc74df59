#include "core/query/lists.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/patterns/pattern_info.h"
#include "core/query/describe.h"
#include "core/query/target.h"
#include "core/trace/origin_graph.h"
#include "core/trace/step_names.h"

namespace canon {
namespace {

bool HasPattern(const record::Run& run, const record::Step& step,
                const std::string& pattern) {
  const std::string name = StepName(run, step);
  return name == pattern || FamilyName(name) == pattern ||
         StringAt(run, step.pattern_full_name()) == pattern;
}

bool Touches(const record::Run& run, const record::Step& step,
             const Target& target) {
  const auto is_there = [&](OpId op) {
    const record::Op& entry = OpAt(run, op);
    return target.Matches(
        run, entry.is_input() ? entry : OpAt(run, FirstOriginOf(run, op)));
  };
  return is_there(step.root()) || std::ranges::any_of(step.erased(), is_there);
}

}  // namespace

v1::ListStepsResponse ListSteps(const record::Run& run,
                                const v1::StepFilter& filter, Page page,
                                const Snapshots& snapshots) {
  const Target target(filter.location());
  v1::ListStepsResponse response;
  if (page.start() == 0) *response.mutable_recoveries() = run.recoveries();
  for (int64_t before = page.start(); before < run.steps_size(); ++before) {
    const int64_t number = before + 1;
    const record::Step& step = StepAt(run, number);
    const bool passes =
        (filter.number() == 0 || filter.number() == number) &&
        (filter.kind() == v1::STEP_KIND_UNSPECIFIED ||
         filter.kind() == step.kind()) &&
        (filter.op().empty() || filter.op() == OpName(run, step.root())) &&
        (filter.pattern().empty() || HasPattern(run, step, filter.pattern())) &&
        (filter.location().empty() || Touches(run, step, target));
    if (!passes) continue;
    if (!page.Admits(before)) break;

    v1::Step& described = *response.add_steps() = DescribeStep(run, number);
    if (const auto found = snapshots.find(number); found != snapshots.end()) {
      described.set_diff(found->second.diff);
      described.set_ir_before(found->second.ir_before);
      described.set_ir_after(found->second.ir_after);
    }
    page.Count(described);
  }
  response.set_next_page_token(page.next_token());
  return response;
}

v1::ListFusionsResponse ListFusions(const record::Run& run, Page page) {
  std::vector<OpId> fused = FindOps(run, [&](OpId id, const record::Op& op) {
    return op.has_output() && !op.output().implicit() &&
           (op.lost_location() || HasSeveralOrigins(run, id));
  });
  SortByOutput(run, fused);

  v1::ListFusionsResponse response;
  for (int64_t at = page.start();
       std::cmp_less(at, fused.size()) && page.Admits(at); ++at) {
    const OpId op = fused[at];
    v1::Fusion& fusion = *response.add_fusions();
    *fusion.mutable_op() = DescribeOp(run, op);
    fusion.set_lost_location(OpAt(run, op).lost_location());
    const Origins origins = OriginsOf(run, op, kMaxFusedOrigins);
    fusion.set_more_origins(origins.truncated);
    for (const Origin& origin : origins.list) {
      *fusion.add_origins() = DescribeOrigin(run, origin);
    }
    page.Count(fusion);
  }
  response.set_next_page_token(page.next_token());
  return response;
}

v1::Trace InlineTrace(const record::Run& run, const InlineTraceOptions& options,
                      const Snapshots& snapshots) {
  v1::Trace trace;
  if (options.fusions) {
    v1::ListFusionsResponse fusions = ListFusions(run, Page::Inline());
    trace.mutable_fusions()->Swap(fusions.mutable_fusions());
    trace.set_next_fusions_page_token(fusions.next_page_token());
  }
  if (options.steps) {
    v1::ListStepsResponse steps = ListSteps(
        run, v1::StepFilter(), Page::Inline(options.first_step - 1), snapshots);
    trace.mutable_steps()->Swap(steps.mutable_steps());
    trace.set_next_steps_page_token(steps.next_page_token());
  }
  *trace.mutable_profile() = run.profile();
  return trace;
}

}  // namespace canon
