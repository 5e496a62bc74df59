#include "server/flags.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/str_cat.h"
#include "core/driver/compiler_instance.h"
#include "proto/transport/local_server.h"
#include "proto/transport/secrets.h"
#include "proto/transport/user_dirs.h"
#include "proto/transport/version.h"
#include "server/store/postgres.h"
#include "support/duration.h"
#include "support/files.h"
#include "support/process.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// A message of Protocol Buffers holds less than 2 GiB.
constexpr int64_t kLargestInputLimit = int64_t{2000} << 20;

// A stack of kEngineStackBytes has room for this many levels.
constexpr int kLargestNestingLimit = 30'000;

// This is more than a small machine has cores, so that a slow module or two do
// not keep quick ones waiting.
constexpr unsigned kMinDefaultWorkers = 4;

// By default this many of the largest inputs may wait. A low --max-input-bytes
// is no reason to turn away a burst of small ones, though.
constexpr int64_t kQueuedInputs = 4;
constexpr int64_t kMinQueuedBytes = int64_t{256} << 20;

constexpr int64_t kLocalStoreBytes = int64_t{256} << 20;

// These flags need more than CLI11's own conversion.
struct Flags {
  std::vector<std::string> listen;
  std::optional<std::string> metrics_listen;
  bool allow_insecure = false;
  std::optional<std::string> store;
  std::optional<std::string> certificate, key, client_authority, token_file;
  std::string log_format = "text";
  std::string log_level = "info";
  // For each flag, this holds its value as given and the option that it sets.
  std::map<std::string, std::pair<std::optional<std::string>, absl::Duration*>>
      durations;
};

const std::map<std::string, LogLevel>& LogLevels() {
  static const auto& levels =
      *new std::map<std::string, LogLevel>{{"info", LogLevel::kInfo},
                                           {"warning", LogLevel::kWarning},
                                           {"error", LogLevel::kError}};
  return levels;
}

int DefaultWorkers() {
  return static_cast<int>(
      std::max(std::thread::hardware_concurrency(), kMinDefaultWorkers));
}

void DefineSize(CLI::App& app, const std::string& name, int64_t& size,
                const std::string& help, int64_t largest = INT64_MAX) {
  app.add_option(name, size, help)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->check(CLI::Range(int64_t{1}, largest).description(""))
      ->type_name("SIZE");
}

void DefineDuration(CLI::App& app, Flags& flags, const std::string& name,
                    absl::Duration& duration, const std::string& help) {
  auto& [text, target] = flags.durations[name];
  target = &duration;
  app.add_option(name, text, help)->type_name("DURATION");
}

void DefineAccess(CLI::App& app, Flags& flags, ServerOptions& options) {
  app.add_option("--listen", flags.listen,
                 "unix:PATH or HOST:PORT; may be repeated. Default: the "
                 "per-user socket")
      ->type_name("ADDRESS")
      ->take_all();
  const auto file = [&](const char* name, std::optional<std::string>& path,
                        const char* help) {
    return app.add_option(name, path, help)->type_name("FILE");
  };
  CLI::Option* certificate = file("--tls-cert", flags.certificate,
                                  "Use TLS, with this PEM certificate chain");
  certificate->needs(
      file("--tls-key", flags.key, "Its PEM private key")->needs(certificate));
  file("--tls-client-ca", flags.client_authority,
       "Demand a client certificate from one of these PEM authorities")
      ->needs(certificate);
  file("--token-file", flags.token_file,
       "Demand one of the bearer tokens in this file, one a line");
  app.add_flag("--allow-insecure", flags.allow_insecure,
               "Listen beyond loopback without both TLS and authentication");
  app.add_flag("--allow-loopback-stop", options.allow_loopback_stop,
               "Take `canon stop` over loopback too, and not only over a Unix "
               "socket. Unsafe behind a proxy");
  app.add_flag("--allow-unconfined", options.allow_unconfined,
               "Run the workers even where the system has no seccomp");
}

void DefinePlugins(CLI::App& app, Plugins& plugins) {
  // The path is made absolute, so that a worker finds the same file wherever it
  // starts.
  const auto pin = [](const std::string& path) {
    return std::filesystem::exists(path)
               ? std::filesystem::absolute(path).string()
               : path;
  };
  app.add_option("--load-dialect-plugin", plugins.dialects,
                 "Load dialects, as mlir-opt does; may be repeated")
      ->type_name("FILE")
      ->transform(pin)
      ->take_all();
  app.add_option("--load-pass-plugin", plugins.passes, "Load passes likewise")
      ->type_name("FILE")
      ->transform(pin)
      ->take_all();
  app.add_option("--function-local-dialects", plugins.function_local_dialects,
                 "Dialects of your own whose patterns and folders read no "
                 "other function, so that a large module's functions may be "
                 "rewritten in parallel")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->take_all();
}

void DefineLimits(CLI::App& app, Flags& flags, ServerOptions& options) {
  options.pool.count = DefaultWorkers();
  app.add_option("--workers", options.pool.count,
                 "How many worker processes; 0 runs the engine in the server, "
                 "unprotected. Default: one a core, and at least 4")
      ->check(CLI::Range(0, 1024).description(""));
  DefineSize(app, "--max-input-bytes", options.max_input_bytes,
             "The largest input, such as 64MiB. Default: 512MiB",
             kLargestInputLimit);
  app.add_option("--max-nesting", options.max_nesting,
                 "How deeply an input may nest. Default: 10000")
      ->check(CLI::Range(1, kLargestNestingLimit).description(""));
  DefineSize(app, "--max-memory-bytes", options.pool.limits.max_memory_bytes,
             "The memory that one request may take. Default: 8GiB");
  DefineSize(app, "--recycle-bytes", options.pool.recycle_bytes,
             "Replace a worker that holds more after a request. Default: "
             "512MiB");
  app.add_option("--max-queue-length", options.queue.max_length,
                 "How many requests may wait for a worker. Default: 512")
      ->check(CLI::Range(0, 100'000).description(""));
  DefineSize(app, "--max-queued-bytes", options.queue.max_bytes,
             "How much input they may hold. Default: 4 times "
             "--max-input-bytes, and at least 256MiB");
  DefineDuration(app, flags, "--default-deadline", options.default_deadline,
                 "The time a request gets if it sets no deadline. Default: 2m");
  DefineDuration(app, flags, "--max-attempt-time",
                 options.pool.limits.max_attempt_time,
                 "A pattern or fold hangs if it computes this long on a small "
                 "op. A large op gets longer. Default: 2s");
}

void DefineOperation(CLI::App& app, Flags& flags, ServerOptions& options) {
  app.add_option("--data-dir", options.data_dir,
                 "Where runs are stored. Default: $XDG_DATA_HOME/canon, or "
                 "else ~/.local/share/canon. For a compiler of your own, "
                 "a folder in ~/.local/share/canon/compilers")
      ->type_name("DIR");
  app.add_option(
         "--store", flags.store,
         "Store them in this database instead, which replicas can share")
      ->type_name("postgresql://...");
  DefineSize(app, "--max-store-bytes", options.max_store_bytes,
             "Past this size the oldest runs are evicted. Default: 1GiB");
  app.add_flag("!--no-cache", options.use_cache, "Compute every answer anew");
  DefineSize(
      app, "--cache-bytes", options.cache_bytes,
      "The memory for cached answers. The store holds more. Default: 32MiB");
  app.add_flag(kLocalServerFlag, options.is_local)->group("");
  DefineDuration(app, flags, "--idle-timeout", options.idle_timeout,
                 "Exit after this long without a request. Default: never");
  DefineDuration(app, flags, "--drain-delay", options.drain_delay,
                 "When told to stop, take new requests for this long still, "
                 "while health says NOT_SERVING. Default: none");
  app.add_option("--metrics-listen", flags.metrics_listen,
                 "Serve Prometheus metrics over HTTP, at /metrics")
      ->type_name("HOST:PORT");
  app.add_option("--log-format", flags.log_format, "Default: text")
      ->check(CLI::IsMember({"text", "json"}));
  app.add_option("--log-level", flags.log_level, "Default: info")
      ->check(CLI::IsMember(LogLevels()));
  app.add_option("--log-file", options.log.file,
                 "Log here, and keep the last 8 to 16 MiB. Default: standard "
                 "error")
      ->type_name("FILE");
}

absl::StatusOr<ServerCredentials> ReadCredentials(const Flags& flags) {
  ServerCredentials read;
  CANON_ASSIGN_OR_RETURN(read.certificate,
                         ReadPem("--tls-cert", flags.certificate));
  CANON_ASSIGN_OR_RETURN(read.key, ReadPem("--tls-key", flags.key));
  CANON_ASSIGN_OR_RETURN(read.client_authority,
                         ReadPem("--tls-client-ca", flags.client_authority));
  if (flags.token_file) {
    CANON_ASSIGN_OR_RETURN(const std::string text,
                           ReadInput(*flags.token_file));
    CANON_ASSIGN_OR_RETURN(read.tokens, ParseTokens(text, *flags.token_file));
  }
  return read;
}

absl::Status ResolveAddresses(Flags& flags, ServerOptions& options) {
  const auto parse = [&](const std::string& text, bool is_guarded,
                         const char* remedy) -> absl::StatusOr<Address> {
    CANON_ASSIGN_OR_RETURN(Address address, Address::Parse(text));
    if (address.IsOnThisMachine() || is_guarded || flags.allow_insecure)
      return address;
    return absl::InvalidArgumentError(
        absl::StrCat(text, " can be reached from other machines", remedy,
                     " --allow-insecure if that is intended"));
  };
  if (flags.listen.empty() && !options.is_local) {
    CANON_ASSIGN_OR_RETURN(const std::filesystem::path dir,
                           UserRuntimeDir(OwnProgram()));
    flags.listen.push_back("unix:" + (dir / kSocketName).string());
  }
  for (const std::string& text : flags.listen) {
    CANON_ASSIGN_OR_RETURN(
        options.listen.emplace_back(),
        parse(text,
              flags.certificate && (flags.client_authority || flags.token_file),
              ", so it needs TLS (--tls-cert) and authentication (--token-file "
              "or --tls-client-ca); or pass"));
  }
  if (!flags.metrics_listen) return absl::OkStatus();
  CANON_ASSIGN_OR_RETURN(options.metrics_listen,
                         parse(*flags.metrics_listen, /*is_guarded=*/false,
                               ", and metrics are plain HTTP; pass"));
  if (!options.metrics_listen->is_unix()) return absl::OkStatus();
  return absl::InvalidArgumentError("--metrics-listen takes HOST:PORT");
}

// Such a server runs nothing but what its user would have given to mlir-opt.
bool ServesOnlyItsUser(const ServerOptions& options) {
  return std::ranges::all_of(options.listen, [](const Address& address) {
    const std::filesystem::path path = address.path;
    return path.filename() == kSocketName &&
           path.parent_path() == UserRuntimeDir(OwnProgram()).value_or("");
  });
}

absl::Status Resolve(Flags& flags, ServerOptions& options) {
  CANON_RETURN_IF_ERROR(ResolveAddresses(flags, options));
  options.allow_unconfined |= ServesOnlyItsUser(options);
  CANON_ASSIGN_OR_RETURN(options.credentials, ReadCredentials(flags));
  if (options.is_local) {
    flags.log_level = "error";
    options.max_store_bytes = kLocalStoreBytes;
  } else if (flags.store) {
    if (const auto name = DescribePostgresUrl(*flags.store); !name.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("--store: ", name.status().message()));
    }
    options.postgres_url = *flags.store;
  } else if (options.data_dir.empty()) {
    CANON_ASSIGN_OR_RETURN(options.data_dir, UserDataDir(OwnProgram()));
  }
  options.queue.working =
      options.pool.count > 0 ? options.pool.count : DefaultWorkers();
  if (options.queue.max_bytes == 0) {
    options.queue.max_bytes =
        std::max(kMinQueuedBytes, kQueuedInputs * options.max_input_bytes);
  }
  for (const auto& [name, flag] : flags.durations) {
    if (!flag.first) continue;
    CANON_ASSIGN_OR_RETURN(*flag.second,
                           ParsePositiveDuration(name, *flag.first));
  }
  options.log.json = flags.log_format == "json";
  options.log.level = LogLevels().at(flags.log_level);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::optional<ServerOptions>> ParseServerFlags(int argc,
                                                              char** argv) {
  CLI::App app("A gRPC server that canonicalizes MLIR.", "canond");
  app.set_version_flag("--version",
                       absl::StrCat("canond ", kVersion, " (MLIR ",
                                    CompilerInstance::MlirVersion(), ")"));
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  Flags flags;
  ServerOptions options;
  DefineAccess(app, flags, options);
  DefinePlugins(app, options.plugins);
  DefineLimits(app, flags, options);
  DefineOperation(app, flags, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(
        absl::StrCat(error.what(), " (see --help)"));
  }
  CANON_RETURN_IF_ERROR(Resolve(flags, options));
  return options;
}

}  // namespace canon
