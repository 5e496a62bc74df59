// Runs a program with as little overhead as can be, for timing it.

#ifndef CANON_TESTS_BENCH_PROCESS_H_
#define CANON_TESTS_BENCH_PROCESS_H_

#include <optional>
#include <string>
#include <vector>

namespace canon {

// The standard output of `command`, or nothing if it fails.
std::optional<std::string> OutputOf(std::vector<std::string> command);

}  // namespace canon

#endif  // CANON_TESTS_BENCH_PROCESS_H_
