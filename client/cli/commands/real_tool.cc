#include "client/cli/commands/real_tool.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <string>
#include <vector>

#include "client/user_server.h"
#include "proto/messages/arguments.h"
#include "proto/transport/local_server.h"
#include "support/status_macros.h"

namespace canon::cli {

bool SuitsRealTool(const SharedFlags& shared, const OptFlags& flags) {
  const RequestFlags& request = flags.request;
  return flags.owns_process &&
         (shared.NamedServer().empty() || shared.IsLocal()) &&
         !shared.wants_json() && flags.trace_out.empty() &&
         !flags.show_summary && !flags.show_fusions &&
         !flags.profile_patterns && flags.show_steps.empty() &&
         request.transform_scripts.empty() && request.pdl_patterns.empty() &&
         request.disabled_patterns.empty() && !request.stop_after_step &&
         !request.strict && request.check_rewrites.empty() &&
         request.timeout == RequestFlags().timeout &&
         request.locations != "fused";
}

absl::Status ExecRealTool(const SharedFlags& shared, const OptFlags& flags) {
  CANON_ASSIGN_OR_RETURN(const std::filesystem::path canond,
                         FindSiblingServer());
  CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeRequest request,
                         MakeOptions(flags.request));
  std::vector<std::string> words = {canond, kRunToolFlag};
  for (const Plugin& plugin : shared.plugins)
    words.push_back(plugin.flag + "=" + plugin.path);
  std::ranges::copy(ToArguments(request), std::back_inserter(words));
  if (flags.request.disable_threading)
    words.emplace_back("--mlir-disable-threading");
  if (flags.request.pass_pipeline)
    words.push_back("--pass-pipeline=" + *flags.request.pass_pipeline);
  for (const std::string& pass : flags.request.passes)
    words.push_back("--" + pass);
  words.insert(words.end(), {"-o", flags.output, "--", flags.request.input});

  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  execv(argv.front(), argv.data());
  return absl::ErrnoToStatus(errno, "cannot run " + canond.string());
}

}  // namespace canon::cli
