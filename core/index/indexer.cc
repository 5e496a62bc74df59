#include "core/index/indexer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "canon/v1/trace_service.pb.h"
#include "core/index/keys.h"
#include "core/index/record_stream.h"
#include "core/index/shortcuts.h"
#include "core/index/span_finder.h"
#include "core/index/step_classes.h"
#include "core/index/unpack.h"
#include "core/trace/origin_graph.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"
#include "proto/messages/marks.h"

namespace canon {
namespace {

using Entries = std::vector<TableEntry>;

// With more, a step would slow each query that reads a step near it.
constexpr size_t kMaxOpsOfSmallStep = 1024;

record::Step WithoutOps(record::Step step) {
  step.clear_created();
  step.clear_modified();
  step.clear_replaced();
  step.clear_erased();
  return step;
}

template <typename Item>
decltype(auto) Grown(std::vector<Item>& items, size_t index) {
  if (index >= items.size()) items.resize(index + 1);
  return items[index];
}

class TextWriter {
 public:
  TextWriter(PageWriter& pages, Entries starts, index::Text& text,
             const std::string& split_marker)
      : pages_(pages),
        starts_(std::move(starts)),
        text_(text),
        finder_(starts_, spans_, split_marker) {}

  void Add(llvm::StringRef piece) {
    index::Column& pieces = *text_.mutable_pieces();
    index::Page page;
    page.set_text(piece.str());
    if (pieces.pages().empty()) piece.consume_front(kByteOrderMark);
    finder_.Scan(piece);
    pieces.add_keys(line_endings_);
    pieces.add_pages(pages_.Add(page));
    line_endings_ += piece.count('\n');
  }

  void Finish() {
    text_.mutable_pieces()->set_size(line_endings_ + 1);
    *text_.mutable_values() = TableWriter::Write(pages_, finder_.Finish());
    *text_.mutable_spans() = spans_.Finish();
  }

 private:
  PageWriter& pages_;
  const Entries starts_;
  index::Text& text_;
  TableWriter spans_{pages_};
  SpanFinder finder_;
  uint64_t line_endings_ = 0;
};

class Indexer final : public RecordStream::Sink {
 public:
  explicit Indexer(const record::PackedRun& packed) : record_(packed) {}

  absl::StatusOr<Pages> Build() && {
    if (!record_.ReadHead() || !record_.ReadItems(*this)) return DamagedRun();
    root_.set_run_id(record_.head().info().run_id());
    *root_.mutable_ops() = ops_.Finish();
    *root_.mutable_steps() = steps_.Finish();
    *root_.mutable_nodes() = nodes_.Finish();
    *root_.mutable_places() = TableWriter::Write(pages_, std::move(places_));
    *root_.mutable_large_steps() =
        TableWriter::Write(pages_, std::move(large_steps_));
    llvm::sort(*root_.mutable_failed_steps());
    llvm::sort(input_starts_);
    llvm::sort(output_starts_);
    // Each of these frees what only it needs.
    WriteHead();
    WriteOutline();
    WriteFusions();
    WriteGraph();
    if (!WriteTexts()) return DamagedRun();
    return std::move(pages_).Finish(root_);
  }

 private:
  struct OpFacts {
    Ref head = 0;
    bool exists : 1 = false;
    bool is_input : 1 = false;
    bool is_dead : 1 = false;
    bool survives : 1 = false;
    bool lost_location : 1 = false;
  };

  void Add(uint32_t id, const record::Op& op) override {
    ops_.Add(id, op);
    Grown(op_names_, id) = op.name();
    Grown(facts_, id) = {HeadOf(op, id), op.name() != 0,
                         op.is_input(),  op.dead_from_start(),
                         op.survives(),  op.lost_location()};
    const auto add_start = [id](const record::Position& at, Entries& starts) {
      if (at.line() > 0 && !at.implicit())
        starts.push_back({PositionKey(at.line(), at.column()), id});
    };
    add_start(op.input(), input_starts_);
    add_start(op.output(), output_starts_);
    for (const record::Place& place : op.places()) {
      if (place.name() != 0)
        places_.push_back({PlaceKey(TextOf(place.name())), id});
      if (place.file_name() != 0)
        places_.push_back(
            {PlaceKey(TextOf(place.file_name()), place.line()), id});
    }
  }

  void Add(uint32_t index, const record::Step& step) override {
    if (CountOps(step) <= kMaxOpsOfSmallStep) {
      steps_.Add(index, step);
    } else {
      large_steps_.push_back({index + 1, pages_.Add(step)});
      steps_.Add(index, WithoutOps(step));
    }
    classes_.Add(index, step);
    Grown(is_pass_, index + 1) = step.kind() == v1::STEP_KIND_PASS;
    if (step.failed()) root_.add_failed_steps(index + 1);
  }

  void Add(uint32_t index, const record::Node& node) override {
    nodes_.Add(index, node);
    Grown(has_several_, index) = node.several();
    Grown(node_steps_, index) = node.step();
    for (int at = 0; at < node.parents_size(); ++at) {
      const v1::Reason reason = node.reasons(at);
      // Such an op merely lies inside the parent.
      if (reason == v1::REASON_NOT_FOLLOWED) continue;
      children_.push_back({node.parents(at), index,
                           IsInferred(reason, /*is_pass=*/false),
                           IsInferred(reason, /*is_pass=*/true)});
    }
  }

  const std::string& TextOf(uint32_t string) const {
    return StringAt(record_.head(), string);
  }

  void WriteHead() {
    const record::Run& head = record_.head();
    record::Run about;
    *about.mutable_diagnostics() = head.diagnostics();
    *about.mutable_recoveries() = head.recoveries();
    *about.mutable_profile() = head.profile();
    *about.mutable_pass_profile() = head.pass_profile();
    root_.set_about_page(pages_.Add(about));
    ItemWriter strings(pages_, index::Page::kStringsFieldNumber);
    for (uint32_t index = 0; const std::string& text : head.strings())
      strings.Add(index++, text);
    *root_.mutable_strings() = strings.Finish();
  }

  void WriteOutline() {
    TableWriter table(pages_);
    index::Outline outline =
        classes_.Finish(record_.head(), std::exchange(op_names_, {}), table);
    outline.set_input_ops(
        llvm::count_if(facts_, [](const OpFacts& op) { return op.is_input; }));
    root_.set_outline_page(pages_.Add(outline));
    *root_.mutable_classes() = table.Finish();
  }

  void WriteFusions() {
    TableWriter fusions(pages_);
    for (uint64_t count = 0; const TableEntry& start : output_starts_) {
      const OpFacts& op = facts_[start.value];
      if (op.lost_location ||
          (IsNode(op.head) && has_several_[IndexOf(op.head)]))
        fusions.Add(count++, start.value);
    }
    *root_.mutable_fusions() = fusions.Finish();
  }

  // Returns for each reference whether some output op stands for it.
  std::vector<bool> FindRepresented() const {
    std::vector<bool> represented(2 *
                                  std::max(facts_.size(), has_several_.size()));
    for (const OpFacts& op : facts_) {
      if (op.survives) represented[op.head] = true;
    }
    // Children come after their parents, so one pass backwards settles the
    // nodes. A second one settles the input ops.
    for (const bool is_node : {true, false}) {
      for (const Link& link : llvm::reverse(children_)) {
        if (IsNode(link.from) == is_node && represented[NodeRef(link.to)])
          represented[link.from] = true;
      }
    }
    return represented;
  }

  index::Column WriteLinks(const std::vector<Link>& sorted) {
    TableWriter table(pages_);
    for (const Link& link : sorted) table.Add(link.from, link.to);
    return table.Finish();
  }

  index::Column WriteShortcutsOfGraph() {
    for (Link& link : children_) {
      if (link.is_inferred_if_pass && Grown(is_pass_, node_steps_[link.to]))
        link.is_inferred = true;
    }
    node_steps_ = std::vector<uint32_t>();
    std::vector<Link> survivors;
    for (OpId id = 0; id < facts_.size(); ++id) {
      if (facts_[id].survives && IsNode(facts_[id].head))
        survivors.push_back({facts_[id].head, id});
    }
    llvm::sort(survivors);
    return WriteShortcuts(children_, survivors, has_several_.size(), pages_);
  }

  void WriteGraph() {
    llvm::sort(children_);
    const std::vector<bool> represented = FindRepresented();
    *root_.mutable_shortcuts() = WriteShortcutsOfGraph();
    *root_.mutable_children() = WriteLinks(std::exchange(children_, {}));

    TableWriter fates(pages_);
    std::vector<Link> heads;
    for (OpId id = 0; const OpFacts& op : std::exchange(facts_, {})) {
      if (op.exists && op.head != InputRef(id)) heads.push_back({op.head, id});
      if (op.is_input && represented[InputRef(id)]) {
        fates.Add(id, op.survives ? v1::OP_FATE_KEPT : v1::OP_FATE_ABSORBED);
      } else if (op.is_input) {
        fates.Add(id, op.is_dead ? v1::OP_FATE_DEAD : v1::OP_FATE_ERASED);
      }
      ++id;
    }
    *root_.mutable_fates() = fates.Finish();
    llvm::sort(heads);
    *root_.mutable_heads() = WriteLinks(heads);
  }

  bool WriteTexts() {
    using Text = RecordStream::Text;
    TextWriter input(pages_, std::move(input_starts_), *root_.mutable_input(),
                     record_.head().request().input_options().split_marker());
    TextWriter output(pages_, std::move(output_starts_),
                      *root_.mutable_output(), /*split_marker=*/"");
    const auto extend_hash = [](llvm::StringRef piece, index::Text& text) {
      text.set_hash(text.hash() * 31 + llvm::xxh3_64bits(piece));
    };
    std::optional<bool> is_request_shown;
    const bool is_intact =
        record_.ReadTexts([&](Text text, llvm::StringRef piece) {
          if (text == Text::kOutput) {
            extend_hash(piece, *root_.mutable_output());
            output.Add(piece);
          } else if (text == Text::kInputText) {
            input.Add(piece);
          } else {
            extend_hash(piece, *root_.mutable_input());
            // Bytecode that could not be read has no text.
            if (!is_request_shown)
              is_request_shown = !record_.has_input_text() &&
                                 !piece.starts_with(kBytecodeMagic);
            if (*is_request_shown) input.Add(piece);
          }
        });
    input.Finish();
    output.Finish();
    return is_intact;
  }

  RecordStream record_;
  PageWriter pages_;
  index::Root root_;
  ItemWriter ops_{pages_, index::Page::kOpsFieldNumber};
  ItemWriter steps_{pages_, index::Page::kStepsFieldNumber};
  ItemWriter nodes_{pages_, index::Page::kNodesFieldNumber};
  StepClasses classes_;

  std::vector<uint32_t> op_names_;
  std::vector<OpFacts> facts_;
  std::vector<bool> is_pass_;  // It is by a step's number.
  // These two are by node.
  std::vector<bool> has_several_;
  std::vector<uint32_t> node_steps_;
  std::vector<Link> children_;
  Entries input_starts_;
  Entries output_starts_;
  Entries places_;
  Entries large_steps_;
};

}  // namespace

absl::StatusOr<Pages> BuildIndex(const record::PackedRun& packed) {
  return Indexer(packed).Build();
}

}  // namespace canon
