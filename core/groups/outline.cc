#include "core/groups/outline.h"

#include <utility>
#include "core/ir/find.h"
#include "core/ir/lexing.h"

namespace canon {
namespace {

using Kind = Outline::Kind;

bool IsModuleKeyword(llvm::StringRef word) {
  return word == "module" || word == "builtin.module";
}

llvm::StringRef SymbolOfGenericOp(llvm::StringRef text) {
  constexpr llvm::StringLiteral kKey = "sym_name = \"";
  const size_t key = Find(text, kKey);
  if (key == llvm::StringRef::npos) return {};
  text = text.substr(key + kKey.size());
  return TakeStringBody(text);
}

class Scanner {
 public:
  explicit Scanner(llvm::StringRef text) : text_(text), rest_(text) {}

  std::optional<Outline> Scan() {
    static constexpr CharSet kOfInterest("\n\"/@#!{}()[]");
    BeginLine();
    while (!has_failed_) {
      size_t skipped = 0;
      while (skipped < rest_.size() && !kOfInterest.Has(rest_[skipped]))
        ++skipped;
      if (skipped == rest_.size()) break;
      const char found = rest_[skipped];
      rest_ = rest_.drop_front(skipped + 1);
      Take(found);
    }
    EndItem(text_.end());
    if (has_failed_ || depth_ != 0) return std::nullopt;
    return std::move(outline_);
  }

 private:
  // `found` has just been removed from `rest_`.
  void Take(char found) {
    switch (found) {
      case '\n':
        return BeginLine();
      case '"':
        has_failed_ |= TakeStringBody(rest_).contains('\n');
        return;
      case '/':
        if (rest_.starts_with("/")) rest_ = rest_.substr(rest_.find('\n'));
        return;
      case '@':
        return TakeSymbol();
      case '#':
      case '!':
        return TakeAlias();
      case '{':
      case '(':
      case '[':
        return Open(found);
      default:
        return Close(found);
    }
  }

  void BeginLine() {
    ++line_;
    line_start_ = rest_.begin();
    if (depth_ != TopDepth()) return;
    const llvm::StringRef first = rest_.ltrim(" \t");
    if (first.empty() || first.starts_with("\n") || first.starts_with("//"))
      return;
    const llvm::StringRef word = LeadingName(first);
    if (IsModuleKeyword(word) && !has_ops_) {
      BeginItem(Kind::kHeader);
    } else if (word.contains('.') || IsModuleKeyword(word) ||
               first.starts_with("\"")) {
      // An op after the module would put both into another.
      has_failed_ |= has_header_ && !is_in_module_;
      BeginItem(Kind::kOp);
      is_generic_ = word.empty();
    } else if (first.starts_with("}") && is_in_module_) {
      BeginItem(Kind::kFooter);
    } else if (const llvm::StringRef alias = LeadingAlias(first);
               !alias.empty()) {
      has_failed_ |= is_in_module_;
      BeginItem(Kind::kAlias);
      item().name = alias;
      rest_ = first.drop_front(alias.size());
    } else {
      // The line goes on with the item before it.
      has_failed_ |= outline_.items.empty() || first.starts_with("%") ||
                     (is_in_module_ && item().kind == Kind::kHeader);
    }
  }

  // Returns the name of the alias whose definition begins `text`, if one does.
  static llvm::StringRef LeadingAlias(llvm::StringRef text) {
    if (!text.starts_with("#") && !text.starts_with("!")) return {};
    const size_t size =
        1 + LeadingName(text.drop_front(), /*allows_dash=*/true).size();
    return text.substr(size).ltrim(" \t").starts_with("=")
               ? text.take_front(size)
               : "";
  }

  void BeginItem(Kind kind) {
    EndItem(line_start_);
    has_ops_ |= kind != Kind::kAlias;
    has_header_ |= kind == Kind::kHeader;
    is_generic_ = false;
    outline_.items.push_back(
        {.kind = kind,
         .text = {line_start_, 0},
         .line = line_,
         .first_mention = static_cast<uint32_t>(outline_.mentions.size())});
  }

  void EndItem(const char* end) {
    if (outline_.items.empty()) return;
    Outline::Item& last = item();
    last.text = {last.text.begin(),
                 static_cast<size_t>(end - last.text.begin())};
    if (is_generic_) last.name = SymbolOfGenericOp(last.text);
    last.is_module = IsModuleKeyword(LeadingName(last.text.ltrim(" \t\"")));
    has_failed_ |=
        last.kind == Kind::kOp && last.name.empty() && !last.is_module;
  }

  void TakeSymbol() {
    llvm::StringRef name = LeadingName(rest_);
    if (rest_.consume_front("\"")) name = TakeStringBody(rest_);
    // With escapes, one symbol has several spellings.
    has_failed_ |= name.contains('\\');
    if (depth_ == TopDepth() && item().kind == Kind::kOp &&
        item().name.empty()) {
      item().name = name;
    } else {
      outline_.mentions.push_back({name, /*is_symbol=*/true});
    }
  }

  void TakeAlias() {
    const llvm::StringRef name = LeadingName(rest_, /*allows_dash=*/true);
    if (!name.empty() && !name.contains('.'))
      outline_.mentions.push_back(
          {{name.begin() - 1, name.size() + 1}, /*is_symbol=*/false});
  }

  void Open(char bracket) {
    if (depth_++ != TopDepth() || bracket != '{') return;
    const char* const brace = rest_.begin() - 1;
    if (text_.take_front(brace - text_.begin()).rtrim().ends_with("attributes"))
      return;
    if (item().kind == Kind::kHeader) {
      // Its ops must begin on lines of their own.
      const llvm::StringRef next = rest_.ltrim(" \t");
      has_failed_ |= !next.starts_with("\n") && !next.starts_with("//");
      is_in_module_ = true;
    } else {
      body_start_ = brace;
    }
  }

  void Close(char bracket) {
    if (depth_-- == TopDepth()) {
      has_failed_ |=
          !std::exchange(is_in_module_, false) || item().kind != Kind::kFooter;
    } else if (depth_ == TopDepth() && bracket == '}' &&
               body_start_ != nullptr) {
      item().body = {body_start_,
                     static_cast<size_t>(rest_.begin() - body_start_)};
      body_start_ = nullptr;
    }
  }

  int TopDepth() const { return is_in_module_ ? 1 : 0; }
  Outline::Item& item() { return outline_.items.back(); }

  const llvm::StringRef text_;
  llvm::StringRef rest_;
  Outline outline_;
  int line_ = 0;
  const char* line_start_ = nullptr;
  int depth_ = 0;
  bool has_ops_ = false;
  bool has_header_ = false;
  bool is_in_module_ = false;
  bool has_failed_ = false;
  // These describe the last item.
  bool is_generic_ = false;
  const char* body_start_ = nullptr;
};

}  // namespace

std::optional<Outline> FindOutline(llvm::StringRef text) {
  return Scanner(text).Scan();
}

}  // namespace canon
