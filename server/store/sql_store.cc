#include "server/store/sql_store.h"

#include "absl/strings/str_cat.h"
#include "core/groups/merge_groups.h"
#include "core/query/naming.h"
#include "core/trace/compression.h"
#include "proto/messages/proto_time.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// Appends a WHERE clause over `runs`. The filter must outlive the query, which
// borrows its strings.
void AppendWhere(const v1::RunFilter& filter, sql::Statement& query) {
  query.Append(" WHERE TRUE");
  for (const auto& [key, value] : filter.labels()) {
    query.Append(
        " AND EXISTS (SELECT 1 FROM labels WHERE labels.sequence = "
        "runs.sequence AND key = ? AND value = ?)",
        {key, value});
  }
  if (const std::string& file = filter.file(); !file.empty()) {
    query.Append(
        " AND substr('/' || input_name, length(input_name) - length(?) + 1) = "
        "'/' || ?",
        {file, file});
  }
  if (filter.has_since()) {
    query.Append(" AND time_micros >= ?",
                 {absl::ToUnixMicros(FromProto(filter.since()))});
  }
  if (filter.has_until()) {
    query.Append(" AND time_micros < ?",
                 {absl::ToUnixMicros(FromProto(filter.until()))});
  }
  if (filter.outcome() != v1::OUTCOME_UNSPECIFIED) {
    query.Append(" AND outcome = ?", {int64_t{filter.outcome()}});
  }
  if (const std::string& pattern = filter.pattern(); !pattern.empty()) {
    query.Append(
        " AND EXISTS (SELECT 1 FROM patterns AS fired WHERE fired.sequence = "
        "runs.sequence AND substr(fired.pattern || '@', 1, length(?) + 1) = "
        "? || '@')",
        {pattern, pattern});
  }
}

// `info` is a serialized RunInfo.
absl::StatusOr<record::Run> Unpack(const std::string& info,
                                   absl::string_view blob) {
  record::Run run;
  // A record's last frame has its info or else the places of its groups, so
  // their absence reveals a blob that was cut off between two frames.
  if (!Decompress(blob, run) ||
      (!run.has_info() && run.group_places().empty()) ||
      !run.mutable_info()->ParseFromString(info)) {
    return absl::DataLossError("the stored run is damaged");
  }
  MergeGroups(run);
  PutName(run);
  return run;
}

}  // namespace

absl::Status SqlStore::Put(const NewRun& run) {
  const int64_t bytes =
      std::ssize(run.packed.blob()) + std::ssize(run.cache_entry);
  if (bytes <= max_bytes_) return Insert(run, bytes);
  return absl::ResourceExhaustedError(absl::StrCat(
      "the run takes ", bytes, " bytes, and the server's --max-store-bytes is ",
      max_bytes_));
}

absl::StatusOr<record::Run> SqlStore::Get(const std::string& run_id) {
  sql::Statement query = {
      "SELECT record, info FROM runs JOIN records USING (sequence)"};
  if (run_id == kLastRun) {
    query.Append(" ORDER BY sequence DESC LIMIT 1");
  } else {
    query.Append(" WHERE run_id = ?", {run_id});
  }
  std::optional<std::string> blob;
  std::string info;
  CANON_RETURN_IF_ERROR(
      Select(Workload::kQuery, query, [&](const sql::Row& row) {
        blob.emplace(row.Bytes(0));
        info = std::string(row.Bytes(1));
      }));
  if (blob) return Unpack(info, *blob);
  if (run_id == kLastRun) return absl::NotFoundError("no run is stored yet");
  return absl::NotFoundError(absl::StrCat("there is no run '",
                                          run_id.substr(0, 100),
                                          "'; it may have been evicted"));
}

std::optional<StoredAnswer> SqlStore::FindAnswer(const std::string& key) {
  std::optional<StoredAnswer> answer;
  Select(Workload::kRequest,
         {"SELECT entry, record FROM answers JOIN records USING (sequence) "
          "WHERE key = ?",
          {sql::Blob{key}}},
         [&](const sql::Row& row) {
           answer = {key, std::string(row.Bytes(0)), std::string(row.Bytes(1))};
         })
      .IgnoreError();
  return answer;
}

absl::StatusOr<std::vector<Store::Listed>> SqlStore::List(
    const v1::RunFilter& filter, int64_t sequence, int64_t limit) {
  sql::Statement query = {"SELECT sequence, info FROM runs"};
  AppendWhere(filter, query);
  if (sequence != 0) query.Append(" AND sequence <= ?", {sequence});
  query.Append(" ORDER BY sequence DESC LIMIT ?", {limit});
  std::vector<Listed> runs;
  bool parsed = true;
  CANON_RETURN_IF_ERROR(
      Select(Workload::kQuery, query, [&](const sql::Row& row) {
        runs.emplace_back().sequence = row.Integer(0);
        parsed &= runs.back().info.ParseFromString(std::string(row.Bytes(1)));
      }));
  if (!parsed) return absl::DataLossError("a stored run is damaged");
  return runs;
}

absl::StatusOr<std::vector<v1::PatternCount>> SqlStore::CountPatterns(
    const v1::RunFilter& filter) {
  sql::Statement query = {
      "SELECT pattern, CAST(sum(steps) AS BIGINT), count(*) "
      "FROM runs JOIN patterns USING (sequence)"};
  AppendWhere(filter, query);
  query.Append(" GROUP BY pattern ORDER BY 2 DESC, 1");
  std::vector<v1::PatternCount> counts;
  CANON_RETURN_IF_ERROR(
      Select(Workload::kQuery, query, [&](const sql::Row& row) {
        v1::PatternCount& count = counts.emplace_back();
        count.set_pattern(std::string(row.Bytes(0)));
        count.set_steps(row.Integer(1));
        count.set_runs(row.Integer(2));
      }));
  return counts;
}

}  // namespace canon
