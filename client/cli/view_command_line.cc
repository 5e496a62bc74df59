#include "client/cli/view_command_line.h"

#include <cstdint>
#include <memory>

#include "client/cli/live/live_view.h"

namespace canon::cli {
namespace {

struct LiveFlags {
  bool is_on = false;
  int port = 0;
};

Result View(const SharedFlags& shared, const TraceFlags& flags,
            const LiveFlags& live) {
  if (live.is_on) return LiveView(shared, flags.run, live.port);
  if (flags.run.empty()) {
    return absl::InvalidArgumentError(
        "RUN is required without --live (see --help)");
  }
  return TraceView(shared, flags);
}

void DefineViewFlags(CLI::App& view, TraceFlags& flags, LiveFlags& live) {
  view.add_option("RUN", flags.run,
                  "A run's id, or 'last'. Optional with --live");
  CLI::Option* const output =
      view.add_option(
              "-o,--o", flags.output,
              "Default: standard output, or canon-RUN.html from a terminal")
          ->type_name("FILE");
  CLI::Option* const is_live =
      view.add_flag("--live", live.is_on,
                    "Serve the viewer on 127.0.0.1 until interrupted. It then "
                    "loads on demand, and lists and compares runs")
          ->excludes(output);
  view.add_option("--port", live.port,
                  "Serve on this port. Default: a free one")
      ->check(CLI::Range(0, UINT16_MAX).description(""))
      ->needs(is_live);
}

}  // namespace

void DefineViewCommand(CLI::App& trace, Commands& commands, TraceFlags& flags) {
  const auto live = std::make_shared<LiveFlags>();
  commands.Define(
      trace, "view", "Write a run as one HTML page, or serve the viewer",
      [&commands, &flags, live] { return View(commands.shared, flags, *live); },
      [&](CLI::App& view) { DefineViewFlags(view, flags, *live); }, {"html"});
}

}  // namespace canon::cli
