#include "client/cli/lsp/hover_text.h"

#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/format/text.h"
#include "client/cli/format/trace_report.h"
#include "client/utf8.h"
#include "proto/messages/enum_words.h"

namespace canon::cli {
namespace {

constexpr int kMaxItems = 10;
constexpr int kMaxLocations = 3;
constexpr size_t kMaxNameBytes = 80;
constexpr size_t kMaxLineBytes = 800;

// It cuts between characters.
std::string Clip(absl::string_view text, size_t size) {
  if (text.size() <= size) return std::string(text);
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return absl::StrCat(text.substr(0, size), "...");
}

std::string CodeBlock(absl::string_view text) {
  std::string lines;
  for (const absl::string_view line :
       absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    lines += MaskInvalidUtf8(Printable(Clip(line, kMaxLineBytes))) + "\n";
  }
  // Only a fence at least as long as the first ends the block.
  std::string fence = "```";
  while (absl::StrContains(lines, fence)) fence += '`';
  return absl::StrCat(fence, "text\n", lines, fence, "\n");
}

// A hover is narrow, so a long path loses its folders.
void ShortenLocations(v1::Op& op) {
  constexpr size_t kMaxPathBytes = 32;
  if (const int extra = op.locations_size() - kMaxLocations; extra > 0) {
    op.mutable_locations()->DeleteSubrange(kMaxLocations, extra);
    op.add_locations()->set_text(absl::StrCat("and ", extra, " more"));
  }
  for (v1::Location& at : *op.mutable_locations()) {
    if (at.file().size() > kMaxPathBytes)
      at.set_file(std::filesystem::path(at.file()).filename());
    at.set_file(Clip(at.file(), kMaxNameBytes));
    at.set_name(Clip(at.name(), kMaxNameBytes));
  }
}

// Keeps the first items, and returns a line that counts the rest.
template <typename Item>
std::string Shorten(List<Item>& items, const char* noun, bool is_cut) {
  const int extra = items.size() - kMaxItems;
  if (extra <= 0) return "";
  items.DeleteSubrange(kMaxItems, extra);
  return absl::StrCat("and ", is_cut ? "at least " : "",
                      Count(extra, absl::StrCat("more ", noun)), "\n");
}

std::string ShortenSteps(List<v1::Step>& steps, bool is_cut) {
  std::string rest = Shorten(steps, "step", is_cut);
  for (v1::Step& step : steps) ShortenLocations(*step.mutable_root());
  return rest;
}

}  // namespace

std::string FateHover(v1::Descent descent, bool is_cut) {
  std::string rest =
      Shorten(*descent.mutable_descendants(), "output op", is_cut);
  rest += ShortenSteps(*descent.mutable_steps(), is_cut);
  return absl::StrCat("Fate: **", ToWord(descent.fate()), "**",
                      descent.inferred() ? " (inferred)" : "", "\n\n",
                      CodeBlock(FormatDescent(descent) + rest));
}

std::string OriginsHover(const v1::RunInfo& run, v1::Ancestry ancestry,
                         bool is_cut) {
  std::string rest = Shorten(*ancestry.mutable_origins(), "origin", is_cut);
  rest += ShortenSteps(*ancestry.mutable_steps(), is_cut);
  for (v1::Origin& origin : *ancestry.mutable_origins())
    ShortenLocations(*origin.mutable_op());
  return "**Origins**\n\n" +
         CodeBlock(absl::StrCat("run ", run.run_id(), " of ", run.input_name(),
                                "\n", FormatAncestry(ancestry), rest));
}

std::string FailureHover(const char* what, const absl::Status& status) {
  return absl::StrCat(what, "\n\n", CodeBlock(status.message()));
}

}  // namespace canon::cli
