#include "core/query/inline_trace.h"

#include <vector>

#include "core/query/describe.h"
#include "core/query/page.h"

namespace canon {
namespace {

void AddFusions(const record::Run& run, v1::Trace& trace) {
  const RecordReader reader(run);
  std::vector<OpId> fused;
  for (OpId id = 0; const record::Op& op : run.ops()) {
    if (op.has_output() && !op.output().implicit() &&
        (op.lost_location() || HasSeveralOrigins(reader, id)))
      fused.push_back(id);
    ++id;
  }
  SortByOutput(reader, fused);
  Page page = Page::Inline();
  for (int64_t at = 0; at < std::ssize(fused) && page.Admits(at); ++at)
    page.Count(*trace.add_fusions() = DescribeFusion(reader, fused[at]));
  trace.set_next_fusions_page_token(page.next_token());
}

}  // namespace

v1::Trace InlineTrace(const record::Run& run, const InlineTraceOptions& options,
                      const Snapshots& snapshots) {
  v1::Trace trace;
  if (options.fusions) AddFusions(run, trace);
  if (options.steps) {
    Page page = Page::Inline();
    for (int64_t before = options.first_step - 1;
         before < run.steps_size() && page.Admits(before); ++before) {
      page.Count(*trace.add_steps() =
                     DescribeStep(RecordReader(run), before + 1, snapshots));
    }
    trace.set_next_steps_page_token(page.next_token());
  }
  *trace.mutable_profile() = run.profile();
  *trace.mutable_pass_profile() = run.pass_profile();
  return trace;
}

}  // namespace canon
