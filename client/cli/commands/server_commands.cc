#include "client/cli/commands/server_commands.h"

#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/format/text.h"
#include "client/user_server.h"
#include "proto/messages/proto_time.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

std::string DescribeOps(const v1::Pattern& pattern) {
  constexpr int kMaxOps = 5;
  const auto& ops = pattern.ops();
  if (ops.empty()) return "every op";
  if (ops.size() <= kMaxOps) return absl::StrJoin(ops, " ");
  return absl::StrCat(ops[0], " and ", ops.size() - 1, " more");
}

std::string FirstLine(const std::string& text) {
  return text.substr(0, text.find('\n'));
}

std::string DescribeCache(const v1::GetServerInfoResponse& info) {
  if (!info.has_cache()) return "off";
  const v1::CacheStats& cache = info.cache();
  return absl::StrCat(cache.hits(), " hits, ", cache.misses(),
                      " misses; in memory ", Count(cache.entries(), "answer"),
                      ", ", cache.bytes(), " of ", cache.max_bytes(), " bytes");
}

}  // namespace

Result Patterns(const SharedFlags& shared,
                const std::vector<std::string>& filter) {
  v1::ListPatternsRequest request;
  for (const std::string& entry : filter) request.add_filter(entry);
  CANON_ASSIGN_OR_RETURN(const v1::ListPatternsResponse catalog,
                         shared.WithClient([&](const Client& client) {
                           return client.AllPages(&Client::ListPatterns,
                                                  request);
                         }));
  std::vector<std::vector<std::string>> rows = {{"NAME", "DIALECT", "OPS"}};
  for (const v1::Pattern& pattern : catalog.patterns()) {
    rows.push_back({pattern.name(), absl::StrJoin(pattern.dialects(), ","),
                    DescribeOps(pattern)});
  }
  return shared.Report(catalog, [&] { return Table(rows); });
}

Result Passes(const SharedFlags& shared) {
  CANON_ASSIGN_OR_RETURN(const v1::ListPassesResponse all,
                         shared.WithClient([&](const Client& client) {
                           return client.AllPages(&Client::ListPasses,
                                                  v1::ListPassesRequest());
                         }));
  std::vector<std::vector<std::string>> rows = {{"NAME", "DESCRIPTION"}};
  for (const v1::Pass& pass : all.passes()) {
    rows.push_back({pass.name(), FirstLine(pass.description())});
    for (const v1::PassOption& option : pass.options())
      rows.push_back(
          {"  " + option.name() + "=", FirstLine(option.description())});
  }
  return shared.Report(all, [&] { return Table(rows); });
}

Result Status(const SharedFlags& shared) {
  std::string address;
  CANON_ASSIGN_OR_RETURN(const v1::GetServerInfoResponse info,
                         shared.WithClient([&](const Client& client) {
                           address = client.address();
                           return client.GetServerInfo();
                         }));
  const v1::ServerLimits& limits = info.limits();
  std::string table = Table({
      {"server", address},
      {"version", info.version()},
      {"MLIR", info.mlir_version()},
      {"pid", absl::StrCat(info.pid())},
      {"started", absl::FormatTime("%F %T %Z", FromProto(info.start_time()),
                                   absl::LocalTimeZone())},
      {"workers", absl::StrCat(limits.workers())},
      {"worker pids", info.worker_pids().empty()
                          ? "none"
                          : absl::StrJoin(info.worker_pids(), " ")},
      {"largest input", absl::StrCat(limits.max_input_bytes(), " bytes")},
      {"deepest nesting", absl::StrCat(limits.max_nesting())},
      {"memory a request",
       limits.max_memory_bytes() == 0
           ? "unlimited"
           : absl::StrCat(limits.max_memory_bytes(), " bytes")},
      {"longest queue", absl::StrCat(limits.max_queue_length(), " requests, ",
                                     limits.max_queued_bytes(), " bytes")},
      {"default deadline",
       absl::FormatDuration(FromProto(limits.default_deadline()))},
      {"idle timeout",
       limits.has_idle_timeout()
           ? absl::FormatDuration(FromProto(limits.idle_timeout()))
           : "none"},
      {"store", info.store()},
      {"largest store", absl::StrCat(limits.max_store_bytes(), " bytes")},
      {"cache", DescribeCache(info)},
      {"dialects", absl::StrJoin(info.dialects(), " ")},
  });
  return shared.Report(info, [&] { return table; });
}

Result Stop(const SharedFlags& shared) {
  if (shared.NamedServer().empty() && !shared.IsLocal()) {
    CANON_ASSIGN_OR_RETURN(const bool was_running, StopUserServer());
    if (!was_running) std::cerr << "canon: no server is running\n";
  } else {
    CANON_ASSIGN_OR_RETURN(const Client client, shared.Connect());
    CANON_RETURN_IF_ERROR(client.Stop());
  }
  return ExitStatus::kDone;
}

}  // namespace canon::cli
