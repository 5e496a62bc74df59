#include "core/index/record_stream.h"

#include <utility>

#include "core/groups/merge_groups.h"
#include "core/index/field_scanner.h"
#include "core/index/unpack.h"
#include "core/parallel/renumbering.h"
#include "core/query/naming.h"

namespace canon {
namespace {

using Record = record::Run;

void ToDuration(record::Step& step, uint64_t& last_end) {
  const uint64_t start = std::exchange(last_end, step.end_nanos());
  step.set_end_nanos(last_end - start);
}

}  // namespace

bool RecordStream::ReadHead() {
  const auto on_field = [this](int number, FieldScanner& field) {
    switch (number) {
      case Record::kRequestFieldNumber:
        field.ReadFields(head_.mutable_request(), [](int own, FieldScanner&) {
          return own != v1::CanonicalizeRequest::kInputNameFieldNumber &&
                 own != v1::CanonicalizeRequest::kInputOptionsFieldNumber;
        });
        return true;
      case Record::kGroupsFieldNumber: {
        record::GroupTrace group;
        field.ReadFields(&group, [](int own, FieldScanner&) {
          return own == record::GroupTrace::kRunFieldNumber;
        });
        layouts_.push_back(LayoutOf(group));
        return true;
      }
      case Record::kInputTextFieldNumber:
        has_input_text_ = true;
        return true;
      case Record::kOpsFieldNumber:
        // After groups comes only the module's op.
        if (!layouts_.empty()) field.Read(root_);
        return true;
      default:
        return number == Record::kOutputTextFieldNumber ||
               number == Record::kStepsFieldNumber ||
               number == Record::kNodesFieldNumber;
    }
  };
  if (!FieldScanner::Scan(packed_.blob(), &head_, on_field) ||
      !HasLastFrame(head_) ||
      std::cmp_not_equal(layouts_.size(), head_.group_places_size()))
    return false;
  *head_.mutable_info() = packed_.info();
  PutName(head_);
  if (!layouts_.empty()) strings_.emplace(head_);
  PlaceTraces(layouts_);
  return true;
}

bool RecordStream::ReadItems(Sink& sink) {
  record::Op op;
  record::Step step;
  record::Node node;
  Counts next;
  size_t groups = 0;
  uint64_t last_end = 0;
  const auto on_field = [&](int number, FieldScanner& field) {
    if (number == Record::kGroupsFieldNumber) {
      google::protobuf::Arena arena;
      auto& group =
          *google::protobuf::Arena::CreateMessage<record::GroupTrace>(&arena);
      if (field.Read(group)) AddGroup(*group.mutable_run(), groups++, sink);
    } else if (number == Record::kOpsFieldNumber && layouts_.empty()) {
      if (field.Read(op)) sink.Add(next.ops++, op);
    } else if (number == Record::kStepsFieldNumber && field.Read(step)) {
      ToDuration(step, last_end);
      sink.Add(next.steps++, step);
    } else if (number == Record::kNodesFieldNumber && field.Read(node)) {
      sink.Add(next.nodes++, node);
    }
    return true;
  };
  if (!FieldScanner::Scan(packed_.blob(), /*rest=*/nullptr, on_field))
    return false;
  for (auto& [index, joined] : module_wide_steps_) {
    SortOps(joined);
    sink.Add(index, joined);
  }
  module_wide_steps_.clear();
  return true;
}

void RecordStream::AddGroup(record::Run& group, size_t index, Sink& sink) {
  const FunctionTrace& layout = layouts_[index];
  if (index == 0) {
    CompleteRoot(group, *strings_, root_);
    sink.Add(0, root_);
  }
  ShiftLines(head_.group_places(static_cast<int>(index)), group);
  std::vector<uint32_t> strings;
  for (const std::string& text : group.strings())
    strings.push_back(strings_->IndexOf(text));
  const Renumbering numbers(layout, std::move(strings));

  // An op that came and went within an attempt may have no entry.
  while (std::cmp_less(group.ops_size(), TotalOf(layout).ops)) group.add_ops();
  for (OpId id = layout.outer_ops; id < TotalOf(layout).ops; ++id) {
    numbers.Apply(MutableOpAt(group, id));
    sink.Add(numbers.Op(id), OpAt(group, id));
  }
  for (uint32_t own = 0; record::Node& node : *group.mutable_nodes()) {
    numbers.Apply(node);
    sink.Add(numbers.Node(own++), node);
  }
  uint64_t last_end = 0;
  for (const Span& span : layout.spans) {
    for (uint32_t own = span.begin.steps; own < span.end.steps; ++own) {
      record::Step& step = *group.mutable_steps(static_cast<int>(own));
      numbers.Apply(step);
      ToDuration(step, last_end);
      if (span.is_module_wide) {
        AddShare(step, module_wide_steps_[span.place.steps]);
      } else {
        sink.Add(numbers.Step(own + 1) - 1, step);
      }
    }
  }
}

bool RecordStream::ReadTexts(
    absl::FunctionRef<void(Text, llvm::StringRef)> on_piece) {
  const auto read = [&](Text text, FieldScanner& field) {
    field.ReadPieces([&](llvm::StringRef piece) { on_piece(text, piece); });
  };
  const auto in_request = [&](int number, FieldScanner& field) {
    if (number == v1::CanonicalizeRequest::kInputFieldNumber)
      read(Text::kRequestInput, field);
    return true;
  };
  return FieldScanner::Scan(
      packed_.blob(), /*rest=*/nullptr, [&](int number, FieldScanner& field) {
        if (number == Record::kRequestFieldNumber) {
          field.ReadFields(/*rest=*/nullptr, in_request);
        } else if (number == Record::kInputTextFieldNumber) {
          read(Text::kInputText, field);
        } else if (number == Record::kOutputTextFieldNumber) {
          read(Text::kOutput, field);
        }
        return true;
      });
}

}  // namespace canon
