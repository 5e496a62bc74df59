#include "server/store/sql_store.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/trace/compression.h"
#include "proto/messages/proto_time.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr size_t kMinPrefixDigits = 4;

// One index must not push most runs out of the store.
constexpr int64_t kMinIndexesPerStore = 4;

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
}

absl::Status NoSuchRun(const std::string& run_id) {
  return absl::NotFoundError(absl::StrCat(
      "there is no run '", run_id.substr(0, 100), "'; ",
      run_id.size() < kMinPrefixDigits ? "give at least 4 digits of its id"
                                       : "it may have been evicted"));
}

absl::Status DamagedRow() {
  return absl::DataLossError("a stored run is damaged");
}

}  // namespace

absl::Status SqlStore::Put(const NewRun& run) {
  const int64_t bytes = std::ssize(run.packed.blob()) +
                        std::ssize(run.packed.usage()) +
                        std::ssize(run.cache_entry);
  if (bytes <= max_bytes_) return Insert(run, bytes);
  return absl::ResourceExhaustedError(absl::StrCat(
      "the run takes ", bytes, " bytes, and the server's --max-store-bytes is ",
      max_bytes_));
}

absl::StatusOr<v1::RunInfo> SqlStore::Find(const std::string& run_id) {
  sql::Statement query = {"SELECT info FROM runs"};
  const std::string after_last = run_id + "~";
  if (run_id == kLastRun) {
    query.Append(" ORDER BY sequence DESC LIMIT 1");
  } else if (run_id.size() < kMinPrefixDigits) {
    query.Append(" WHERE run_id = ?", {run_id});
  } else {
    query.Append(" WHERE run_id >= ? AND run_id < ? ORDER BY run_id LIMIT 2",
                 {run_id, after_last});
  }
  std::vector<v1::RunInfo> found;
  bool parsed = true;
  CANON_RETURN_IF_ERROR(
      Select(Workload::kQuery, query, [&](const sql::Row& row) {
        parsed &=
            found.emplace_back().ParseFromString(std::string(row.Bytes(0)));
      }));
  if (!parsed) return DamagedRow();
  if (found.empty()) {
    return run_id == kLastRun ? absl::NotFoundError("no run is stored yet")
                              : NoSuchRun(run_id);
  }
  if (found.size() == 1 || found[0].run_id() == run_id)
    return std::move(found[0]);
  return absl::InvalidArgumentError(
      absl::StrCat("several runs start with '", run_id, "', such as ",
                   found[0].run_id(), " and ", found[1].run_id()));
}

absl::StatusOr<std::string> SqlStore::SelectBlob(const std::string& run_id,
                                                 const sql::Statement& query) {
  std::optional<std::string> blob;
  CANON_RETURN_IF_ERROR(
      Select(Workload::kQuery, query,
             [&](const sql::Row& row) { blob.emplace(row.Bytes(0)); }));
  if (!blob) return NoSuchRun(run_id);
  return *std::move(blob);
}

absl::StatusOr<std::string> SqlStore::GetRecord(const std::string& run_id) {
  return SelectBlob(
      run_id,
      {"SELECT record FROM runs JOIN records USING (sequence) WHERE run_id = ?",
       {run_id}});
}

absl::StatusOr<std::string> SqlStore::GetPage(const std::string& run_id,
                                              int64_t number) {
  return SelectBlob(run_id,
                    {"SELECT page FROM runs JOIN pages USING (sequence) "
                     "WHERE run_id = ? AND number = ?",
                     {run_id, number}});
}

absl::Status SqlStore::PutPages(const std::string& run_id,
                                const std::vector<std::string>& pages) {
  int64_t bytes = 0;
  for (const std::string& page : pages) bytes += std::ssize(page);
  if (bytes <= max_bytes_ / kMinIndexesPerStore)
    return InsertPages(run_id, pages, bytes);
  return absl::ResourceExhaustedError(absl::StrCat(
      "the index takes ", bytes,
      " bytes, more than a quarter of the server's --max-store-bytes"));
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
    const v1::RunFilter& filter, int64_t sequence, int64_t limit,
    Detail detail) {
  sql::Statement query = {
      detail == Detail::kInfo
          ? "SELECT sequence, info FROM runs"
          : "SELECT sequence, info, usage FROM runs LEFT JOIN usages USING "
            "(sequence)"};
  AppendWhere(filter, query);
  if (sequence != 0) query.Append(" AND sequence <= ?", {sequence});
  query.Append(" ORDER BY sequence DESC LIMIT ?", {limit});
  std::vector<Listed> runs;
  bool parsed = true;
  CANON_RETURN_IF_ERROR(
      Select(Workload::kQuery, query, [&](const sql::Row& row) {
        Listed& run = runs.emplace_back();
        run.sequence = row.Integer(0);
        parsed &= run.info.ParseFromString(std::string(row.Bytes(1)));
        run.has_whole_usage = detail == Detail::kUsage && !row.Bytes(2).empty();
        if (run.has_whole_usage) parsed &= Decompress(row.Bytes(2), run.usage);
      }));
  if (!parsed) return DamagedRow();
  if (detail == Detail::kUsage &&
      !std::ranges::all_of(runs, &Listed::has_whole_usage))
    CANON_RETURN_IF_ERROR(AddOlderUsages(filter, runs));
  return runs;
}

absl::Status SqlStore::AddOlderUsages(const v1::RunFilter& filter,
                                      std::vector<Listed>& runs) {
  sql::Statement query = {
      "SELECT sequence, pattern, steps FROM runs JOIN patterns USING "
      "(sequence)"};
  AppendWhere(filter, query);
  query.Append(" AND sequence BETWEEN ? AND ?",
               {runs.back().sequence, runs.front().sequence});
  return Select(Workload::kQuery, query, [&](const sql::Row& row) {
    const auto run = std::ranges::lower_bound(
        runs, row.Integer(0), std::greater(), &Listed::sequence);
    if (run == runs.end() || run->sequence != row.Integer(0) ||
        run->has_whole_usage)
      return;
    record::PatternUse& use = *run->usage.add_patterns();
    use.set_name(std::string(row.Bytes(1)));
    use.set_steps(row.Integer(2));
  });
}

}  // namespace canon
