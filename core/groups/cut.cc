#include "core/groups/cut.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include "core/groups/outline.h"
#include "core/ir/lexing.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/xxhash.h"

namespace canon {
namespace {

using Item = Outline::Item;
using Mentions = std::span<const Outline::Mention>;

// What stays of a function for its callers: a new start, two parts of its text,
// and what goes between those.
struct Declaration {
  llvm::StringRef start;
  llvm::StringRef signature;
  llvm::StringRef body;
  llvm::StringRef rest;
};

std::optional<Declaration> DeclarationOf(const Item& item) {
  if (item.kind != Outline::Kind::kOp || item.body.empty()) return std::nullopt;
  const llvm::StringRef op = LeadingName(item.text.ltrim());
  const llvm::StringRef signature =
      item.text.take_front(item.body.begin() - item.text.begin());
  const llvm::StringRef rest =
      item.text.substr(item.body.end() - item.text.begin());
  if (op == "func.func")
    return Declaration{"func.func private ",
                       signature.substr(signature.find('@')), "", rest};
  // Its linkage may need a body, and a call is checked against one.
  if (op == "llvm.func")
    return Declaration{"", signature, "{ llvm.unreachable }", rest};
  return std::nullopt;
}

class Cutter {
 public:
  explicit Cutter(Outline outline)
      : items_(std::move(outline.items)),
        mentions_(std::move(outline.mentions)),
        last_user_(items_.size(), kNone) {}

  std::optional<CutModule> Cut(size_t text_bytes, size_t group_bytes) {
    if (!IndexItems()) return std::nullopt;
    const std::vector<Range> ranges = FindRanges(group_bytes);
    CutModule module;
    size_t total = 0;
    for (const Range& range : ranges) {
      const GroupText& group =
          module.groups.emplace_back(Build(range, &range == &ranges.back()));
      // MLIR would take such a module for the root.
      if (frame_.empty() && group.group.ops() == 1 &&
          items_[range.first].is_module)
        return std::nullopt;
      const size_t bytes = group.text.size();
      total += bytes;
      // MLIR's threads do more for one giant function, and symbols that many
      // groups share would be parsed too often.
      if (3 * bytes > 2 * text_bytes || total > 2 * text_bytes)
        return std::nullopt;
    }
    if (module.groups.size() < 2) return std::nullopt;
    if (!frame_.empty()) module.header_line = items_[frame_.front()].line;
    return module;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // These are the indices of a group's first and last op.
  struct Range {
    bool Has(uint32_t index) const { return first <= index && index <= last; }

    uint32_t first;
    uint32_t last;
  };

  // Returns false if a name is defined twice, which no group might notice.
  bool IndexItems() {
    for (const auto& [index, item] : llvm::enumerate(items_)) {
      if (item.kind == Outline::Kind::kHeader ||
          item.kind == Outline::Kind::kFooter) {
        frame_.push_back(index);
      } else if (auto& names =
                     item.kind == Outline::Kind::kOp ? symbols_ : aliases_;
                 !item.name.empty() &&
                 !names.try_emplace(item.name, index).second) {
        return false;
      }
    }
    return true;
  }

  // Past half the usual size, an op's name decides whether a group ends there.
  // A larger op is likelier to end one.
  std::vector<Range> FindRanges(size_t group_bytes) const {
    const size_t half = group_bytes / 2 + 1;
    std::vector<Range> ranges;
    size_t bytes = 0;
    for (const auto& [index, item] : llvm::enumerate(items_)) {
      if (item.kind != Outline::Kind::kOp) continue;
      if (bytes == 0) ranges.emplace_back().first = index;
      ranges.back().last = index;
      bytes += item.text.size();
      if (bytes >= half &&
          llvm::xxh3_64bits(item.name) % half < item.text.size())
        bytes = 0;
    }
    return ranges;
  }

  Mentions MentionsOf(uint32_t index) const {
    const size_t end = index + 1 < items_.size()
                           ? items_[index + 1].first_mention
                           : mentions_.size();
    return std::span(mentions_).first(end).subspan(items_[index].first_mention);
  }

  // Returns the items of a group's text, in their order. The last group takes
  // the aliases that no other uses, since they too must parse.
  std::vector<uint32_t> Collect(Range own, bool is_last) {
    std::vector<uint32_t> found;
    const auto add = [&](uint32_t index) {
      if (std::exchange(last_user_[index], own.first) != own.first)
        found.push_back(index);
    };
    const auto add_named = [&](Mentions mentions) {
      for (const auto& [name, is_symbol] : mentions) {
        const auto& names = is_symbol ? symbols_ : aliases_;
        if (const auto entry = names.find(name); entry != names.end())
          add(entry->second);
      }
    };
    llvm::for_each(frame_, add);
    for (uint32_t index = own.first; index <= own.last; ++index) add(index);
    for (uint32_t index = 0; is_last && index < items_.size(); ++index) {
      if (last_user_[index] == kNone) add(index);
    }
    // The list grows meanwhile.
    for (size_t next = 0; next < found.size();) {
      const uint32_t index = found[next++];
      const Mentions all = MentionsOf(index);
      if (own.Has(index) || !DeclarationOf(items_[index])) {
        add_named(all);
        continue;
      }
      const auto count_before = [&](const char* place) {
        return std::ranges::partition_point(all,
                                            [&](const auto& each) {
                                              return each.name.begin() < place;
                                            }) -
               all.begin();
      };
      add_named(all.first(count_before(items_[index].body.begin())));
      add_named(all.subspan(count_before(items_[index].body.end())));
    }
    llvm::sort(found);
    return found;
  }

  GroupText Build(Range own, bool is_last) {
    GroupText result;
    std::string& text = result.text;
    record::Group& group = result.group;
    for (const uint32_t index : Collect(own, is_last)) {
      const Item& item = items_[index];
      if (index == own.first) {
        result.line_offset =
            item.line - 1 - static_cast<int>(std::ranges::count(text, '\n'));
        group.set_first(group.ops());
      }
      if (item.kind == Outline::Kind::kOp) {
        group.set_ops(group.ops() + 1);
        if (own.Has(index)) group.add_symbols(item.name.str());
      }
      if (const auto parts =
              own.Has(index) ? std::nullopt : DeclarationOf(item)) {
        text +=
            (parts->start + parts->signature + parts->body + parts->rest).str();
      } else {
        text += item.text;
      }
    }
    return result;
  }

  const std::vector<Item> items_;
  const std::vector<Outline::Mention> mentions_;
  llvm::DenseMap<llvm::StringRef, uint32_t> symbols_;
  llvm::DenseMap<llvm::StringRef, uint32_t> aliases_;
  std::vector<uint32_t> frame_;  // It has the header and the footer, if any.
  // For each item, this is the first op of the last group that has it.
  std::vector<uint32_t> last_user_;
};

}  // namespace

std::optional<CutModule> CutIntoGroups(llvm::StringRef text,
                                       size_t group_bytes) {
  std::optional<Outline> outline = FindOutline(text);
  if (!outline) return std::nullopt;
  return Cutter(*std::move(outline)).Cut(text.size(), group_bytes);
}

}  // namespace canon
