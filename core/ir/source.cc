#include "core/ir/source.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "absl/strings/str_replace.h"
#include "llvm/Support/JSON.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "proto/messages/marks.h"

namespace canon {
namespace {

// The bytecode reader wants its buffer aligned like the most demanding resource
// in it. mlir-opt maps large files, and so offers a page.
constexpr size_t kBytecodeAlignment = 4096;

// A marker that lacks only this many final characters is a near miss.
constexpr size_t kNearMissSlack = 2;

}  // namespace

Source::Source(const std::string& bytes) : contents_(bytes) {
  if (mlir::isBytecode(llvm::MemoryBufferRef(contents_, ""))) {
    aligned_bytecode_ = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
        bytes.size(), "", llvm::Align(kBytecodeAlignment));
    std::ranges::copy(bytes, aligned_bytecode_->getBufferStart());
    contents_ = {aligned_bytecode_->getBufferStart(), bytes.size()};
    return;
  }
  if (contents_.contains('\r')) {
    without_crlf_ = absl::StrReplaceAll(bytes, {{"\r\n", "\n"}});
    contents_ = without_crlf_;
  }
  contents_.consume_front(kByteOrderMark);
}

Source::Pieces Source::Split(llvm::StringRef marker) const {
  if (marker.empty() || is_bytecode()) return {{contents_}, {}};

  const llvm::StringRef stem = marker.size() > kNearMissSlack
                                   ? marker.drop_back(kNearMissSlack)
                                   : marker;
  Pieces pieces;
  size_t module_start = 0;
  for (size_t at = contents_.find(stem); at != llvm::StringRef::npos;) {
    llvm::StringRef rest = contents_.substr(at);
    // mlir-opt does not cut at the very end, nor before a zero.
    if (rest.consume_front(marker) && !rest.empty() && rest.front() != '0') {
      pieces.modules.push_back(contents_.slice(module_start, at));
      module_start = at + marker.size();
    } else {
      pieces.near_misses.push_back(PositionOf(at));
    }
    at = contents_.find(stem, std::max(module_start, at + stem.size()));
  }
  if (!contents_.empty()) {
    pieces.modules.push_back(contents_.substr(module_start));
  }
  return pieces;
}

bool Source::IsWideText() const {
  // Such text opens with a byte order mark, or with ASCII that is padded with
  // zeros.
  const llvm::StringRef start = contents_.take_front(2);
  return start == "\xFF\xFE" || start == "\xFE\xFF" || start.contains('\0');
}

std::optional<size_t> Source::FindInvalidUtf8() const {
  size_t offset = 0;
  // This loop has no early exit, so that the compiler can vectorize it.
  const bool is_ascii =
      std::accumulate(contents_.bytes_begin(), contents_.bytes_end(),
                      uint8_t{0}, std::bit_or<uint8_t>()) < 0x80;
  if (is_ascii || is_bytecode() || llvm::json::isUTF8(contents_, &offset)) {
    return std::nullopt;
  }
  return offset;
}

Position Source::PositionOf(size_t offset) const {
  const std::vector<size_t>& starts = LineStarts();
  const auto next_line = std::ranges::upper_bound(starts, offset);
  return {.line = static_cast<int>(next_line - starts.begin()),
          .column = static_cast<int>(offset - *std::prev(next_line) + 1)};
}

llvm::SourceMgr& Source::BuffersFor(llvm::StringRef piece,
                                    llvm::StringRef name) const {
  const auto add = [&](llvm::StringRef text) {
    buffers_.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBuffer(text, name,
                                         /*RequiresNullTerminator=*/false),
        llvm::SMLoc());
  };
  // The parser reads the last buffer and counts lines in the first.
  if (buffers_.getNumBuffers() == 0) add(contents_);
  if (piece.size() != contents_.size()) add(piece);
  return buffers_;
}

std::optional<llvm::StringRef> Source::Line(int line) const {
  if (is_bytecode() || line < 1 ||
      static_cast<size_t>(line) > LineStarts().size()) {
    return std::nullopt;
  }
  return contents_.substr(LineStarts()[line - 1]).split('\n').first;
}

const std::vector<size_t>& Source::LineStarts() const {
  absl::call_once(lines_found_, [this] {
    size_t start = 0;
    do {
      line_starts_.push_back(start);
      start = contents_.find('\n', start) + 1;  // npos wraps to 0.
    } while (start != 0);
  });
  return line_starts_;
}

}  // namespace canon
