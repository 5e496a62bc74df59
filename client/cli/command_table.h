// Registers the commands of `canon` with CLI11, and remembers which one the
// user chose. Not thread-safe.

#ifndef CANON_CLIENT_CLI_COMMAND_TABLE_H_
#define CANON_CLIENT_CLI_COMMAND_TABLE_H_

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/shared_flags.h"

namespace canon::cli {

struct Commands {
  Commands(SharedFlags& shared, const std::vector<std::string>& arguments)
      : shared(shared), arguments(arguments) {}

  // Only a command that is mentioned gets its flags defined, because defining
  // all of them takes longer than a typical request.
  bool IsMentioned(const std::string& command) const {
    return std::ranges::find(arguments, command) != arguments.end();
  }

  // Defines the flags that may go before or after any command.
  void DefineSharedFlags(CLI::App& app,
                         const std::vector<std::string>& formats = {"text",
                                                                    "json"}) {
    app.add_option(
           "--server", shared.server,
           "unix:PATH or HOST:PORT, or several with commas between. Default: "
           "$CANON_SERVER, or else a per-user server that starts itself")
        ->type_name("ADDRESS");
    app.add_flag("--local", shared.local,
                 "Use a local server, which ends with the command and leaves "
                 "nothing behind");
    app.add_flag("--fallback-local", shared.fallback_local,
                 "Do so if the server is unreachable, or goes away");
    for (const char* flag : {"--load-dialect-plugin", "--load-pass-plugin"}) {
      app.add_option(flag, "Use a local server that loads this plugin")
          ->type_name("FILE")
          ->take_all()
          ->each([flag, &plugins = shared.plugins](const std::string& path) {
            plugins.push_back({flag, path});
          });
    }
    app.add_option("--format", shared.format, "How to report")
        ->check(CLI::IsMember(formats));
    DefineCredentialFlags(app);
  }

  void DefineCredentialFlags(CLI::App& app) {
    CredentialFlags& flags = shared.credentials;
    app.add_flag("--tls", flags.tls, "Use TLS, as any --tls-* flag implies");
    app.add_option("--tls-ca", flags.authority,
                   "Trust these PEM authorities, not the system's")
        ->type_name("FILE");
    app.add_option("--tls-server-name", flags.server_name,
                   "The name in the server's certificate")
        ->type_name("NAME");
    app.add_option("--tls-cert", flags.certificate,
                   "This client's PEM certificate chain")
        ->type_name("FILE");
    app.add_option("--tls-key", flags.key, "Its PEM private key")
        ->type_name("FILE");
    app.add_option("--token-file", flags.token_file,
                   "Send the bearer token in this file. Default: $CANON_TOKEN")
        ->type_name("FILE");
    app.add_flag("--allow-insecure", flags.allow_insecure,
                 "Send it to another machine even without TLS");
  }

  void Define(CLI::App& parent, const std::string& name,
              const std::string& help, const std::function<Result()>& run,
              const std::function<void(CLI::App&)>& define_flags = nullptr,
              const std::vector<std::string>& formats = {"text", "json"}) {
    CLI::App& command = *parent.add_subcommand(name, help);
    if (!IsMentioned(name)) return;
    command.callback([this, run] { chosen = run; });
    DefineSharedFlags(command, formats);
    if (define_flags) define_flags(command);
  }

  SharedFlags& shared;
  const std::vector<std::string>& arguments;
  std::function<Result()> chosen;
};

// Defines a flag that takes one KEY=VALUE each time it is given.
inline CLI::Option* DefineLabelFlag(CLI::App& app,
                                    std::vector<std::string>& labels,
                                    const std::string& help,
                                    const std::string& name = "--label") {
  return app.add_option(name, labels, help)
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->take_all();
}

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMAND_TABLE_H_
