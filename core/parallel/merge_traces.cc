#include "core/parallel/merge_traces.h"

#include <algorithm>
#include <utility>

#include "core/parallel/renumbering.h"
#include "llvm/ADT/Sequence.h"

namespace canon {
namespace {

// Holds the module's messages by index, while they belong to no run.
struct Slots {
  std::vector<record::Op*> ops;
  std::vector<record::Step*> steps;
  std::vector<record::Node*> nodes;
};

// Takes all but the first `kept` messages out of `field`.
template <typename Message>
std::vector<Message*> Release(
    google::protobuf::RepeatedPtrField<Message>& field, uint32_t kept = 0) {
  std::vector<Message*> released(field.size() - kept);
  field.UnsafeArenaExtractSubrange(kept, released.size(), released.data());
  return released;
}

template <typename Message>
void Adopt(const std::vector<Message*>& messages,
           google::protobuf::RepeatedPtrField<Message>& field) {
  field.Reserve(static_cast<int>(messages.size()));
  for (Message* message : llvm::drop_begin(messages, field.size()))
    field.UnsafeArenaAddAllocated(message);
}

// Moves a function's ops, nodes and steps into their slots. Its module-wide
// steps stay behind, to be merged with those of the other functions. Each
// step's `end_nanos` becomes its duration, for MergeTraces to add up again.
void MoveOut(FunctionTrace& trace, const Renumbering& numbers, Slots& slots) {
  record::Run& run = *trace.run;
  // An op that came and went within an attempt may have no entry yet.
  while (!trace.spans.empty() &&
         std::cmp_less(run.ops_size(), trace.spans.back().end.ops))
    run.add_ops();
  for (const auto [id, op] :
       llvm::enumerate(Release(*run.mutable_ops(), trace.outer_ops))) {
    numbers.Apply(*(slots.ops[numbers.Op(trace.outer_ops + id)] = op));
  }
  for (const auto [index, node] :
       llvm::enumerate(Release(*run.mutable_nodes()))) {
    numbers.Apply(*(slots.nodes[numbers.Node(index)] = node));
  }
  const std::vector<record::Step*> steps = Release(*run.mutable_steps());
  uint64_t last_end = 0;
  for (const Span& span : trace.spans) {
    for (uint32_t index = span.begin.steps; index < span.end.steps; ++index) {
      record::Step& step = *steps[index];
      numbers.Apply(step);
      const uint64_t start = std::exchange(last_end, step.end_nanos());
      step.set_end_nanos(last_end - start);
      if (span.is_module_wide) {
        run.mutable_steps()->UnsafeArenaAddAllocated(&step);
      } else {
        slots.steps[numbers.Step(index + 1) - 1] = &step;
      }
    }
  }
  for (auto& [op, id] : trace.output_ops) id = numbers.Op(id);
}

void MergeModuleWideSteps(llvm::ArrayRef<FunctionTrace> traces,
                          google::protobuf::Arena* arena, Slots& slots) {
  std::vector<record::Step*> joined;
  for (const FunctionTrace& trace : traces) {
    auto share = trace.run->steps().begin();
    for (const Span& span : trace.spans) {
      if (!span.is_module_wide || span.begin.steps == span.end.steps) continue;
      record::Step*& step = slots.steps[span.place.steps];
      if (step == nullptr)
        joined.push_back(
            step = google::protobuf::Arena::CreateMessage<record::Step>(arena));
      AddShare(*share++, *step);
    }
  }
  for (record::Step* step : joined) SortOps(*step);
}

}  // namespace

void AddShare(const record::Step& share, record::Step& step) {
  const uint64_t duration = step.end_nanos() + share.end_nanos();
  step.MergeFrom(share);
  step.set_end_nanos(duration);
}

void SortOps(record::Step& step) {
  for (auto* ids : {step.mutable_modified(), step.mutable_replaced(),
                    step.mutable_erased()})
    llvm::sort(*ids);
}

FunctionTrace PlaceTraces(llvm::MutableArrayRef<FunctionTrace> traces) {
  Counts total = {.ops = 1};
  std::vector<std::pair<Span*, OpId>> spans;
  for (FunctionTrace& trace : traces) {
    trace.place = std::exchange(total.ops, total.ops + trace.inputs);
    for (Span& span : trace.spans) spans.emplace_back(&span, trace.place);
  }
  std::ranges::sort(spans, {}, [](const auto& each) {
    return std::pair(each.first->order, each.second);
  });
  FunctionTrace whole = {.outer_ops = 1, .inputs = total.ops - 1};
  int64_t order_of_last_step = 0;
  for (Span* span : llvm::make_first_range(spans)) {
    if (whole.spans.empty() || whole.spans.back().order != span->order)
      whole.spans.push_back({span->order, span->is_module_wide, total});
    const uint32_t steps = span->end.steps - span->begin.steps;
    if (steps > 0 &&
        std::exchange(order_of_last_step, span->order) == span->order &&
        span->is_module_wide)
      --total.steps;
    span->place = total;
    total.steps += steps;
    total.ops += span->end.ops - span->begin.ops;
    total.nodes += span->end.nodes - span->begin.nodes;
    whole.spans.back().end = total;
  }
  return whole;
}

Counts TotalOf(const FunctionTrace& trace) {
  return trace.spans.empty() ? Counts{.ops = trace.outer_ops + trace.inputs}
                             : trace.spans.back().end;
}

void MergeTraces(llvm::MutableArrayRef<FunctionTrace> traces,
                 const Counts& total, const ThreadPool* threads,
                 record::Run& run, StringTable& strings) {
  std::vector<std::vector<uint32_t>> string_indices(traces.size());
  for (auto [trace, indices] : llvm::zip(traces, string_indices)) {
    for (const std::string& text : trace.run->strings())
      indices.push_back(strings.IndexOf(text));
  }
  Slots slots = {.ops = std::vector<record::Op*>(total.ops),
                 .steps = std::vector<record::Step*>(total.steps),
                 .nodes = std::vector<record::Node*>(total.nodes)};
  const auto move_out = [&](size_t index) {
    MoveOut(traces[index],
            Renumbering(traces[index], std::move(string_indices[index])),
            slots);
    return true;
  };
  if (threads != nullptr) {
    threads->All(traces.size(), move_out);
  } else {
    llvm::for_each(llvm::seq(traces.size()), move_out);
  }
  MergeModuleWideSteps(traces, run.GetArena(), slots);
  uint64_t elapsed = 0;
  for (record::Step* step : slots.steps)
    step->set_end_nanos(elapsed += step->end_nanos());
  Adopt(slots.ops, *run.mutable_ops());
  Adopt(slots.steps, *run.mutable_steps());
  Adopt(slots.nodes, *run.mutable_nodes());
}

}  // namespace canon
