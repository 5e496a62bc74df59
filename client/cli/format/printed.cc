#include "client/cli/format/printed.h"

#include <algorithm>
#include <cstdint>

#include "client/cli/format/report.h"

namespace canon::cli {

std::string FormatStandardError(const v1::CanonicalizeResponse& response) {
  std::string text;
  int shown = 0;
  const auto show_until = [&](int64_t end) {
    for (; shown < std::min<int64_t>(end, response.diagnostics_size());
         ++shown) {
      if (!response.diagnostics(shown).is_printed())
        text += FormatDiagnostic(response.diagnostics(shown));
    }
  };
  for (const v1::Printed& printed : response.printed()) {
    if (printed.stream() != v1::STREAM_ERROR) continue;
    show_until(printed.position());
    text += printed.text();
  }
  show_until(response.diagnostics_size());
  return text;
}

std::string MergeStandardOutput(const v1::CanonicalizeResponse& response,
                                std::string output) {
  std::string text;
  size_t shown = 0;
  for (const v1::Printed& printed : response.printed()) {
    if (printed.stream() != v1::STREAM_OUTPUT) continue;
    const size_t end =
        std::clamp<size_t>(printed.position(), shown, output.size());
    text.append(output, shown, end - shown).append(printed.text());
    shown = end;
  }
  if (text.empty()) return output;
  return text.append(output, shown);
}

}  // namespace canon::cli
