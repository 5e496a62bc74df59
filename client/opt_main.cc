// canon-opt is `canon opt` as one program, so that it can replace mlir-opt in a
// build.

#include <iostream>

#include "client/cli/opt_command_line.h"
#include "support/mutexes.h"
#include "support/process.h"

int main(int argc, char** argv) {
  namespace cli = canon::cli;
  canon::UseFastMutexes();
  cli::SharedFlags shared;
  cli::OptFlags flags;
  const absl::StatusOr<bool> parsed =
      cli::ParseOpt({argv + 1, argv + argc}, shared, flags, std::cout);
  if (!parsed.ok()) return cli::Finish(parsed.status());
  canon::ExitQuickly(*parsed ? cli::Finish(cli::Opt(shared, flags)) : 0);
}
