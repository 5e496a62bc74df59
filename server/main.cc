// canond: reads the command line and serves.

#include <algorithm>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/str_cat.h"
#include "base/duration.h"
#include "base/status_macros.h"
#include "base/user_dirs.h"
#include "base/version.h"
#include "core/engine.h"
#include "server/options.h"
#include "server/server.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

namespace canon {
namespace {

// A message of Protocol Buffers holds less than 2 GiB.
constexpr int64_t kLargestInputLimit = int64_t{2000} << 20;

// More than a small machine has cores, so that a slow module or two do not keep
// quick ones waiting.
constexpr unsigned kMinDefaultWorkers = 4;

// The flags that need more than CLI11's own conversion.
struct Flags {
  std::vector<std::string> listen;
  bool allow_insecure = false;
  std::string default_deadline;
  std::string idle_timeout;
};

void DefineFlags(CLI::App& app, Flags& flags, ServerOptions& options) {
  app.set_version_flag("--version", absl::StrCat("canond ", kVersion, " (MLIR ",
                                                 Engine::MlirVersion(), ")"));
  app.add_option("--listen", flags.listen,
                 "unix:PATH or HOST:PORT; may be repeated. Default: the "
                 "per-user socket")
      ->type_name("ADDRESS")
      ->take_all();
  app.add_flag("--allow-insecure", flags.allow_insecure,
               "Listen beyond loopback, unencrypted and open to anyone");
  app.add_option("--data-dir", options.data_dir,
                 "Where runs are stored. Default: $XDG_DATA_HOME/canon, or "
                 "else ~/.local/share/canon")
      ->type_name("DIR");
  app.add_option("--workers", options.workers,
                 "How many inputs to work on at once. Default, and 0: one a "
                 "core, and at least 4")
      ->check(CLI::Range(0, 1024));
  app.add_flag("--no-cache")
      ->description("Compute every answer anew, as is the default");
  app.add_option("--max-input-bytes", options.max_input_bytes,
                 "The largest input, such as 64MiB. Default: 512MiB")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->check(CLI::Range(int64_t{1}, kLargestInputLimit).description(""))
      ->type_name("SIZE");
  app.add_option("--max-store-bytes", options.max_store_bytes,
                 "Past this size the oldest runs are evicted. Default: 1GiB")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->check(CLI::PositiveNumber.description(""))
      ->type_name("SIZE");
  flags.default_deadline = absl::FormatDuration(options.default_deadline);
  app.add_option("--default-deadline", flags.default_deadline,
                 "The time a request gets if it sets no deadline. Default: " +
                     flags.default_deadline)
      ->type_name("DURATION");
  flags.idle_timeout = absl::FormatDuration(options.idle_timeout);
  app.add_option("--idle-timeout", flags.idle_timeout,
                 "Exit after this long without a request. Default: never")
      ->type_name("DURATION");
}

absl::Status Resolve(Flags flags, ServerOptions& options) {
  if (flags.listen.empty()) {
    CANON_ASSIGN_OR_RETURN(const std::filesystem::path dir, UserRuntimeDir());
    flags.listen.push_back("unix:" + (dir / kSocketName).string());
  }
  for (const std::string& text : flags.listen) {
    CANON_ASSIGN_OR_RETURN(const Address address, Address::Parse(text));
    if (!address.IsLocal() && !flags.allow_insecure) {
      return absl::InvalidArgumentError(
          text +
          " can be reached from other machines, without encryption or "
          "authentication; pass --allow-insecure if that is intended");
    }
    options.listen.push_back(address);
  }
  if (options.data_dir.empty()) {
    CANON_ASSIGN_OR_RETURN(options.data_dir, UserDataDir());
  }
  if (options.workers == 0) {
    options.workers = static_cast<int>(
        std::max(std::thread::hardware_concurrency(), kMinDefaultWorkers));
  }
  CANON_ASSIGN_OR_RETURN(
      options.default_deadline,
      ParsePositiveDuration("--default-deadline", flags.default_deadline));
  CANON_ASSIGN_OR_RETURN(
      options.idle_timeout,
      ParsePositiveDuration("--idle-timeout", flags.idle_timeout));
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  CLI::App app("A gRPC server that canonicalizes MLIR.", "canond");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  Flags flags;
  ServerOptions options;
  DefineFlags(app, flags, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }

  spdlog::set_default_logger(spdlog::stderr_color_mt("canond"));
  absl::Status status = Resolve(flags, options);
  if (status.ok()) status = Serve(options);
  if (!status.ok()) std::cerr << "canond: error: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

}  // namespace
}  // namespace canon

int main(int argc, char** argv) { return canon::Main(argc, argv); }
