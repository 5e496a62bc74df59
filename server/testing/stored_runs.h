// Helpers that the tests of the stores share.

#ifndef CANON_SERVER_TESTING_STORED_RUNS_H_
#define CANON_SERVER_TESTING_STORED_RUNS_H_

#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/clock.h"
#include "core/index/unpack.h"
#include "core/trace/packer.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "server/store/store.h"
#include "support/status_macros.h"

namespace canon {

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return message;
}

// Returns a run with one step for each of `patterns`.
inline record::Run MakeRun(const std::string& id, const std::string& info = "",
                           const std::vector<std::string>& patterns = {}) {
  record::Run run;
  *run.mutable_info() = Parse<v1::RunInfo>(info);
  run.mutable_info()->set_run_id(id);
  if (!patterns.empty()) run.add_ops();  // It is the steps' root.
  for (const std::string& pattern : patterns) {
    record::Step& step = *run.add_steps();
    step.set_kind(v1::STEP_KIND_PATTERN);
    step.set_pattern_name(run.strings_size());
    run.add_strings(pattern);
  }
  return run;
}

// Returns a run that compression cannot make smaller than `bytes`.
inline record::Run MakeLargeRun(const std::string& id, size_t bytes) {
  record::Run run = MakeRun(id);
  std::mt19937 random(bytes);
  while (run.output_text().size() < bytes) {
    run.mutable_output_text()->push_back(static_cast<char>(random()));
  }
  return run;
}

inline NewRun Pack(const record::Run& run) {
  Packer packer;
  packer.run() = run;
  return {.packed = packer.Finish().value()};
}

inline absl::Status Put(Store& store, const record::Run& run) {
  return store.Put(Pack(run));
}

inline absl::StatusOr<record::Run> Get(Store& store, const std::string& id) {
  record::PackedRun packed;
  CANON_ASSIGN_OR_RETURN(*packed.mutable_info(), store.Find(id));
  CANON_ASSIGN_OR_RETURN(*packed.mutable_blob(),
                         store.GetRecord(packed.info().run_id()));
  return Unpack(packed);
}

// Returns the ids of the runs that match `filter`, starting with the newest.
inline std::vector<std::string> Ids(Store& store,
                                    const std::string& filter = "") {
  std::vector<std::string> ids;
  const auto runs =
      store.List(Parse<v1::RunFilter>(filter), 0, 10000, Store::Detail::kInfo);
  for (const Store::Listed& run : runs.value())
    ids.push_back(run.info.run_id());
  return ids;
}

// Waits for something that a store does in the background, for up to a minute.
inline bool Eventually(absl::FunctionRef<bool()> holds) {
  for (const absl::Time start = absl::Now(); !holds();
       absl::SleepFor(absl::Milliseconds(10))) {
    if (absl::Now() > start + absl::Minutes(1)) return false;
  }
  return true;
}

inline std::filesystem::path MakeScratchFolder() {
  std::string pattern = testing::TempDir() + "storeXXXXXX";
  return mkdtemp(pattern.data());
}

inline std::string Message(const absl::Status& status) {
  return std::string(status.message());
}

}  // namespace canon

#endif  // CANON_SERVER_TESTING_STORED_RUNS_H_
