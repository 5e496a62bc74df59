#include "core/trace/splice.h"

#include <algorithm>
#include <utility>

#include "core/trace/origin_graph.h"

namespace canon {
namespace {

using Ids = google::protobuf::RepeatedField<uint32_t>;

// From a part's numbers to the module's.
class Renumbering {
 public:
  Renumbering(const Part& part, std::vector<uint32_t> strings)
      : strings_(std::move(strings)) {
    Extend(ops_, part.inputs, part.place);
    for (const Span& span : part.spans) {
      Extend(ops_, span.end.ops, span.place.ops);
      Extend(steps_, span.end.steps + 1, span.place.steps + 1);
      Extend(nodes_, span.end.nodes, span.place.nodes);
    }
  }

  OpId Op(OpId id) const { return ops_[id]; }
  uint32_t Step(uint32_t number) const { return steps_[number]; }
  uint32_t Node(uint32_t index) const { return nodes_[index]; }

  void Apply(record::Op& op) const {
    op.set_name(strings_[op.name()]);
    op.set_created_by(Step(op.created_by()));
    op.set_erased_by(Step(op.erased_by()));
    if (op.head() != 0) op.set_head(Reference(op.head()));
    for (record::Place& place : *op.mutable_places()) {
      place.set_file_name(strings_[place.file_name()]);
      place.set_name(strings_[place.name()]);
    }
  }

  void Apply(record::Step& step) const {
    step.set_pattern_name(strings_[step.pattern_name()]);
    step.set_pattern_full_name(strings_[step.pattern_full_name()]);
    // A step on all of the function is one on all of the module.
    if (step.root() != 0) step.set_root(Op(step.root()));
    for (Ids* ids : {step.mutable_created(), step.mutable_modified(),
                     step.mutable_replaced(), step.mutable_erased()}) {
      for (uint32_t& id : *ids) id = Op(id);
    }
  }

  void Apply(record::Node& node) const {
    node.set_step(Step(node.step()));
    node.set_first_origin(Op(node.first_origin()));
    node.set_first_origin_step(Step(node.first_origin_step()));
    for (uint32_t& parent : *node.mutable_parents()) parent = Reference(parent);
  }

 private:
  static void Extend(std::vector<uint32_t>& numbers, size_t size,
                     uint32_t next) {
    while (numbers.size() < size) numbers.push_back(next++);
  }

  Ref Reference(Ref ref) const {
    return IsNode(ref) ? NodeRef(Node(IndexOf(ref)))
                       : InputRef(Op(IndexOf(ref)));
  }

  const std::vector<uint32_t> strings_;
  std::vector<uint32_t> ops_;
  std::vector<uint32_t> steps_ = {0};  // Which means none.
  std::vector<uint32_t> nodes_;
};

// The module's messages by index, while they belong to no record.
struct Slots {
  std::vector<record::Op*> ops;
  std::vector<record::Step*> steps;
  std::vector<record::Node*> nodes;
};

template <typename Message>
std::vector<Message*> Release(
    google::protobuf::RepeatedPtrField<Message>& field) {
  std::vector<Message*> released(field.size());
  field.UnsafeArenaExtractSubrange(0, field.size(), released.data());
  return released;
}

template <typename Message>
void Adopt(const std::vector<Message*>& messages,
           google::protobuf::RepeatedPtrField<Message>& field) {
  field.Reserve(static_cast<int>(messages.size()));
  for (Message* message : llvm::drop_begin(messages, field.size()))
    field.UnsafeArenaAddAllocated(message);
}

// Leaves the part its shares of shared steps. Steps get their durations for
// their ends.
void MoveOut(Part& part, const Renumbering& numbers, Slots& slots) {
  record::Run& run = *part.run;
  // An op that came and went within an attempt may have no entry yet.
  while (!part.spans.empty() &&
         std::cmp_less(run.ops_size(), part.spans.back().end.ops))
    run.add_ops();
  for (const auto [id, op] : llvm::enumerate(Release(*run.mutable_ops()))) {
    numbers.Apply(*(slots.ops[numbers.Op(id)] = op));
  }
  for (const auto [index, node] :
       llvm::enumerate(Release(*run.mutable_nodes()))) {
    numbers.Apply(*(slots.nodes[numbers.Node(index)] = node));
  }
  const std::vector<record::Step*> steps = Release(*run.mutable_steps());
  uint64_t last_end = 0;
  for (const Span& span : part.spans) {
    for (uint32_t index = span.begin.steps; index < span.end.steps; ++index) {
      record::Step& step = *steps[index];
      numbers.Apply(step);
      const uint64_t start = std::exchange(last_end, step.end_nanos());
      step.set_end_nanos(last_end - start);
      if (span.is_shared) {
        run.mutable_steps()->UnsafeArenaAddAllocated(&step);
      } else {
        slots.steps[numbers.Step(index + 1) - 1] = &step;
      }
    }
  }
  for (auto& [op, id] : part.survivors) id = numbers.Op(id);
}

void JoinSharedSteps(llvm::ArrayRef<Part> parts, google::protobuf::Arena* arena,
                     Slots& slots) {
  std::vector<record::Step*> joined;
  for (const Part& part : parts) {
    auto share = part.run->steps().begin();
    for (const Span& span : part.spans) {
      if (!span.is_shared || span.begin.steps == span.end.steps) continue;
      record::Step*& step = slots.steps[span.place.steps];
      if (step == nullptr)
        joined.push_back(
            step = google::protobuf::Arena::CreateMessage<record::Step>(arena));
      const uint64_t duration = step->end_nanos() + share->end_nanos();
      step->MergeFrom(*share++);
      step->set_end_nanos(duration);
    }
  }
  for (record::Step* step : joined) {
    for (Ids* ids : {step->mutable_modified(), step->mutable_replaced(),
                     step->mutable_erased()})
      llvm::sort(*ids);
  }
}

}  // namespace

Counts PlaceParts(llvm::MutableArrayRef<Part> parts) {
  Counts total = {.ops = 1};
  std::vector<std::pair<Span*, OpId>> spans;
  for (Part& part : parts) {
    part.place = std::exchange(total.ops, total.ops + part.inputs);
    for (Span& span : part.spans) spans.emplace_back(&span, part.place);
  }
  std::ranges::sort(spans, {}, [](const auto& each) {
    return std::pair(each.first->turn, each.second);
  });
  int64_t turn_of_last_step = 0;
  for (Span* span : llvm::make_first_range(spans)) {
    const uint32_t steps = span->end.steps - span->begin.steps;
    if (steps > 0 &&
        std::exchange(turn_of_last_step, span->turn) == span->turn &&
        span->is_shared)
      --total.steps;
    span->place = total;
    total.steps += steps;
    total.ops += span->end.ops - span->begin.ops;
    total.nodes += span->end.nodes - span->begin.nodes;
  }
  return total;
}

void SpliceParts(llvm::MutableArrayRef<Part> parts, const Counts& total,
                 const Crew& crew, StringTable& strings, record::Run& run,
                 Survivors& survivors) {
  std::vector<std::vector<uint32_t>> string_indices(parts.size());
  for (auto [part, indices] : llvm::zip(parts, string_indices)) {
    for (const std::string& text : part.run->strings())
      indices.push_back(strings.IndexOf(text));
  }
  Slots slots = {.ops = std::vector<record::Op*>(total.ops),
                 .steps = std::vector<record::Step*>(total.steps),
                 .nodes = std::vector<record::Node*>(total.nodes)};
  crew.All(parts.size(), [&](size_t index) {
    MoveOut(parts[index],
            Renumbering(parts[index], std::move(string_indices[index])), slots);
    return true;
  });
  JoinSharedSteps(parts, run.GetArena(), slots);
  uint64_t elapsed = 0;
  for (record::Step* step : slots.steps)
    step->set_end_nanos(elapsed += step->end_nanos());
  Adopt(slots.ops, *run.mutable_ops());
  Adopt(slots.steps, *run.mutable_steps());
  Adopt(slots.nodes, *run.mutable_nodes());
  for (const Part& part : parts) llvm::append_range(survivors, part.survivors);
}

}  // namespace canon
