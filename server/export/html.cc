#include "server/export/html.h"

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/gzip_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr char kPage[] =
#include "server/export/viewer/page.inc"
    ;

// Returns what comes before the parts, and what comes after.
std::pair<llvm::StringRef, llvm::StringRef> SplitPage() {
  return llvm::StringRef(kPage).split("@PARTS@");
}

// A browser can undo this format by itself.
std::string Gzip(const std::string& text) {
  namespace io = google::protobuf::io;
  std::string compressed;
  {
    io::StringOutputStream sink(&compressed);
    io::GzipOutputStream::Options options;
    options.compression_level = 4;  // Higher levels are slow, and gain little.
    io::GzipOutputStream gzip(&sink, options);
    io::CodedOutputStream(&gzip).WriteString(text);
  }
  return compressed;
}

std::string Element(const PartName& name, const std::string& json) {
  const bool is_plain = name.kind == "run";
  // Only a '<' could end the element, and base64 has none.
  return absl::StrCat("<script type=\"application/", is_plain ? "json" : "gzip",
                      "\" data-part=\"", name.ToString(), "\">",
                      is_plain ? absl::StrReplaceAll(json, {{"<", "\\u003c"}})
                               : absl::Base64Escape(Gzip(json)),
                      "</script>\n");
}

}  // namespace

absl::Status ExportHtml(const IndexedRun& run, const Replays& replays,
                        llvm::raw_ostream& out) {
  std::string replayed;
  CANON_RETURN_IF_ERROR(ReplayPartsForFile(
      run, replays, [&](const PartName& name, const std::string& json) {
        replayed += Element(name, json);
      }));
  out << SplitPage().first;
  for (const PartName& name : ListIndexedParts(run)) {
    if (run.ok()) out << Element(name, IndexedPart(run, name).value_or(""));
  }
  out << replayed << SplitPage().second;
  return absl::OkStatus();
}

std::string LivePage() {
  return (SplitPage().first + SplitPage().second).str();
}

}  // namespace canon
