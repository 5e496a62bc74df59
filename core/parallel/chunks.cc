#include "core/parallel/chunks.h"

#include <algorithm>

#include "core/ir/find.h"
#include "llvm/ADT/StringExtras.h"

namespace canon {
namespace {

// Every chunk parses the aliases again, so they are to be a small part of it.
constexpr size_t kChunkBytesPerAliasByte = 8;

bool IsBlank(llvm::StringRef line) {
  return line.ltrim().empty() || line.ltrim().starts_with("//");
}

bool IsAliasOrBlank(llvm::StringRef line) {
  return line.starts_with("#") || line.starts_with("!") || IsBlank(line);
}

llvm::StringRef SkipLines(llvm::StringRef text,
                          bool (*skips)(llvm::StringRef)) {
  while (!text.empty() && skips(text.split('\n').first))
    text = text.split('\n').second;
  return text;
}

bool StartsALine(char first, llvm::StringRef text) {
  size_t at = text.find(first, 1);
  while (at != llvm::StringRef::npos && text[at - 1] != '\n')
    at = text.find(first, at + 1);
  return at != llvm::StringRef::npos;
}

// The start of a line, past `from`, where one function follows another.
size_t FindCut(llvm::StringRef text, size_t from, llvm::StringRef indent) {
  const std::string end_of_op = "\n" + indent.str() + "}\n";
  while ((from = Find(text, end_of_op, from)) != llvm::StringRef::npos) {
    from += end_of_op.size();
    llvm::StringRef next = SkipLines(text.substr(from), IsBlank);
    if (next.consume_front(indent) &&
        next.drop_while(llvm::isAlpha).starts_with(".func "))
      break;
  }
  return from;
}

}  // namespace

std::optional<Chunks> Chunks::Cut(llvm::StringRef text, size_t count) {
  Chunks chunks;
  chunks.text_ = text;
  llvm::StringRef body = SkipLines(text, IsAliasOrBlank);
  chunks.aliases_ = text.drop_back(body.size());
  chunks.has_explicit_module_ = body.starts_with("module ");
  if (chunks.has_explicit_module_)
    body = SkipLines(body.split('\n').second, IsBlank);
  const llvm::StringRef indent =
      body.take_while([](char c) { return c == ' ' || c == '\t'; });

  const size_t stride = std::max(
      text.size() / count, kChunkBytesPerAliasByte * chunks.aliases_.size());
  chunks.starts_ = {{.offset = 0, .lines_before = 0}};
  for (size_t cut = text.size() - body.size();
       (cut = FindCut(text, cut + stride, indent)) != llvm::StringRef::npos;) {
    const Start last = chunks.starts_.back();
    chunks.starts_.push_back(
        {cut, last.lines_before + std::count(text.begin() + last.offset,
                                             text.begin() + cut, '\n')});
  }
  if (chunks.size() < 2 || !text.rtrim().ends_with("\n}")) return std::nullopt;
  // Later aliases and distinct attributes mean something across chunks.
  if (StartsALine('#', body) || StartsALine('!', body) ||
      Find(text, "distinct") != llvm::StringRef::npos ||
      Find(text, "dense_resource") != llvm::StringRef::npos) {
    return std::nullopt;
  }
  return chunks;
}

std::string Chunks::Text(size_t index) const {
  const bool is_last = index + 1 == size();
  std::string text;
  if (index > 0) {
    text = aliases_.str() + "module {";
    text.append(starts_[index].lines_before - aliases_.count('\n'), '\n');
  }
  text += text_.slice(starts_[index].offset,
                      is_last ? text_.size() : starts_[index + 1].offset);
  if (has_explicit_module_ ? !is_last : index > 0) text += "\n}";
  return text;
}

}  // namespace canon
