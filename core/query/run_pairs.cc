#include "core/query/run_pairs.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/query/reruns.h"
#include "llvm/ADT/StringRef.h"

namespace canon {
namespace {

using Runs = std::vector<const v1::RunInfo*>;

// Returns the length of the folder that all named files are in.
size_t CommonFolderLength(const std::vector<v1::RunInfo>& runs) {
  std::optional<llvm::StringRef> common;
  for (const v1::RunInfo& run : runs) {
    if (IsNameless(run)) continue;
    const llvm::StringRef name = run.input_name();
    const llvm::StringRef known = common.value_or(name);
    common = known.take_front(std::ranges::mismatch(known, name).in1 -
                              known.begin());
  }
  return common.value_or("").rfind('/') + 1;
}

Runs AddressesOf(const std::vector<v1::RunInfo>& runs) {
  Runs addresses;
  addresses.reserve(runs.size());
  for (const v1::RunInfo& run : runs) addresses.push_back(&run);
  return addresses;
}

// Moves the runs with equal keys to `pairs`. An empty key matches nothing.
template <typename KeyOf>
void PairBy(KeyOf key_of, Runs& base, Runs& next, std::vector<RunPair>& pairs) {
  std::multimap<std::string, const v1::RunInfo**> waiting;
  for (const v1::RunInfo*& run : base)
    waiting.emplace(key_of(*run, /*is_base=*/true), &run);
  for (const v1::RunInfo*& run : next) {
    const std::string key = key_of(*run, /*is_base=*/false);
    const auto other = waiting.lower_bound(key);
    if (key.empty() || other == waiting.end() || other->first != key) continue;
    pairs.push_back(
        {std::exchange(*other->second, nullptr), std::exchange(run, nullptr)});
    waiting.erase(other);
  }
  std::erase(base, nullptr);
  std::erase(next, nullptr);
}

}  // namespace

std::vector<RunPair> PairRuns(const std::vector<v1::RunInfo>& base,
                              const std::vector<v1::RunInfo>& next) {
  Runs only_base = AddressesOf(base);
  Runs only_next = AddressesOf(next);
  std::vector<RunPair> pairs;
  const auto pair_by = [&](auto key_of) {
    PairBy(key_of, only_base, only_next, pairs);
  };
  pair_by([](const v1::RunInfo& run, bool) { return IdentityOf(run); });
  const auto pair_by_name = [&](size_t base_folder, size_t next_folder) {
    for (const bool with_pipeline : {true, false}) {
      pair_by([&](const v1::RunInfo& run, bool is_base) {
        if (IsNameless(run)) return std::string();
        const std::string name =
            run.input_name().substr(is_base ? base_folder : next_folder);
        return absl::StrCat(name.size(), ":", name,
                            with_pipeline ? run.pass_pipeline() : "");
      });
    }
  };
  pair_by_name(0, 0);
  // Builds that share a name are in one checkout, where another folder means
  // another file.
  if (pairs.empty())
    pair_by_name(CommonFolderLength(base), CommonFolderLength(next));
  pair_by([](const v1::RunInfo& run, bool) { return run.input_digest(); });

  for (const v1::RunInfo* run : only_base) pairs.push_back({.base = run});
  for (const v1::RunInfo* run : only_next) pairs.push_back({.next = run});
  std::ranges::sort(pairs, {}, [](const RunPair& pair) {
    const v1::RunInfo& run = *(pair.next != nullptr ? pair.next : pair.base);
    return std::tie(run.input_name(), run.pass_pipeline(), run.run_id());
  });
  return pairs;
}

}  // namespace canon
