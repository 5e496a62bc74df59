// Measures a warm RPC against one mlir-opt process, in turns, on the files of
// a folder that are nearest its median size. tests/bench/run starts it.
//
// Usage: warm_rpc ADDRESS FOLDER

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "client/client.h"
#include "tests/bench/process.h"

namespace canon {
namespace {

namespace fs = std::filesystem;

constexpr size_t kFiles = 41;
constexpr int kRounds = 5;
constexpr int kRpcsPerRound = 10;

struct Sample {
  fs::path path;
  v1::CanonicalizeRequest request;
  std::string expected;
  std::vector<double> rpc_ms, client_ms, mlir_opt_ms;
};

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Appends to `times` how long `work` took to give the sample's right output.
template <typename Work>
void Measure(const Sample& sample, std::vector<double>& times, Work work) {
  const auto start = std::chrono::steady_clock::now();
  const std::optional<std::string> output = work();
  const auto elapsed = std::chrono::steady_clock::now() - start;
  times.push_back(std::chrono::duration<double, std::milli>(elapsed).count());
  if (output != sample.expected) {
    absl::FPrintF(stderr, "wrong output for %s\n", sample.path.string());
    std::exit(1);
  }
}

std::optional<std::string> RunMlirOpt(const fs::path& path) {
  return OutputOf({"mlir-opt-22", "--canonicalize", path});
}

// The files nearest the median size among those that need no flags.
std::vector<Sample> PickSamples(const fs::path& folder) {
  std::vector<std::pair<double, fs::path>> files;
  std::vector<double> sizes;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".mlir") continue;
    sizes.push_back(static_cast<double>(entry.file_size()));
    files.emplace_back(sizes.back(), entry.path());
  }
  if (files.empty()) return {};
  const double median = Median(sizes);
  for (auto& [size, path] : files) size = std::abs(size - median);
  std::ranges::sort(files);

  std::vector<Sample> samples;
  for (const auto& [distance, path] : files) {
    const std::optional<std::string> expected = RunMlirOpt(path);
    if (!expected) continue;
    Sample& sample = samples.emplace_back();
    sample.path = path;
    sample.expected = *expected;
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    sample.request.set_input(text.str());
    if (samples.size() == kFiles) break;
  }
  absl::PrintF("%d files near the median size of %.0f bytes\n", samples.size(),
               median);
  return samples;
}

int Main(const std::string& address, const fs::path& folder) {
  const Client client = Client::Connect(address).value();
  const fs::path canon =
      fs::read_symlink("/proc/self/exe").parent_path() / "../../client/canon";
  std::vector<Sample> samples = PickSamples(folder);
  if (samples.empty()) {
    absl::FPrintF(stderr, "no usable .mlir file under %s\n", folder.string());
    return 1;
  }

  for (int round = 0; round < kRounds; ++round) {
    for (Sample& sample : samples) {
      Measure(sample, sample.mlir_opt_ms,
              [&] { return RunMlirOpt(sample.path); });
      Measure(sample, sample.client_ms, [&] {
        return OutputOf({canon, "--server=" + address, "opt", "--canonicalize",
                         sample.path});
      });
    }
    // No file follows itself, as none would in a build.
    for (int turn = 0; turn < kRpcsPerRound; ++turn) {
      for (Sample& sample : samples) {
        Measure(sample, sample.rpc_ms, [&] {
          return client.Canonicalize(sample.request).value().output();
        });
      }
    }
  }

  const auto report = [&](const char* name,
                          std::vector<double> Sample::* times) {
    std::vector<double> medians;
    std::vector<double> ratios;
    for (const Sample& sample : samples) {
      medians.push_back(Median(sample.*times));
      ratios.push_back(Median(sample.mlir_opt_ms) / medians.back());
    }
    absl::PrintF("%-20s %7.2f ms  %6.1fx  (worst file %.1fx)\n", name,
                 Median(medians), Median(ratios), std::ranges::min(ratios));
  };
  report("mlir-opt-22 process", &Sample::mlir_opt_ms);
  report("canon opt process", &Sample::client_ms);
  report("warm RPC", &Sample::rpc_ms);
  return 0;
}

}  // namespace
}  // namespace canon

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: warm_rpc ADDRESS FOLDER\n", stderr);
    return 1;
  }
  return canon::Main(argv[1], argv[2]);
}
