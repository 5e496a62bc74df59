// Implements the subcommands of `canon trace`, that ask about a stored run.

#ifndef CANON_CLIENT_CLI_COMMANDS_TRACE_H_
#define CANON_CLIENT_CLI_COMMANDS_TRACE_H_

#include <optional>
#include <string>
#include <vector>

#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/shared_flags.h"

namespace canon::cli {

// Each subcommand reads only the flags that it defines.
struct TraceFlags {
  std::string run;
  std::string other_run;
  std::string target;
  std::string output;

  // These select runs.
  std::vector<std::string> labels;
  std::string file;
  std::string since;
  std::string until;
  std::string outcome;
  int limit = 20;
  std::vector<std::string> base_labels;
  std::vector<std::string> new_labels;

  // These select patterns.
  std::string pass;
  std::string dialect;

  // This selects runs or steps.
  std::string pattern;

  // These select steps, and say what to show of them.
  std::string kind;
  std::string op;
  std::string location;
  int step = 0;
  std::optional<int> step_limit;
  bool diff = false;
  bool ir = false;
};

Result TraceShow(const SharedFlags& shared, const TraceFlags& flags);
Result TraceFusions(const SharedFlags& shared, const TraceFlags& flags);
Result TraceWhy(const SharedFlags& shared, const TraceFlags& flags);
Result TraceFate(const SharedFlags& shared, const TraceFlags& flags);
Result TraceWhyNot(const SharedFlags& shared, const TraceFlags& flags);
Result TraceDiff(const SharedFlags& shared, const TraceFlags& flags);
Result TraceExport(const SharedFlags& shared, const TraceFlags& flags);
Result TraceView(const SharedFlags& shared, const TraceFlags& flags);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_TRACE_H_
