// Random programs of arith, scf and cf that have plenty to canonicalize.

#ifndef CANON_TESTS_PROPERTY_PROGRAM_GENERATOR_H_
#define CANON_TESTS_PROPERTY_PROGRAM_GENERATOR_H_

#include <cstdint>
#include <string>

#include "canon/v1/canonicalize.pb.h"

namespace canon {

// These patterns of MLIR's walk tables that are keyed by address, so two runs
// of mlir-opt itself need not agree. A test that compares outputs turns them
// off.
inline constexpr const char* kAddressDependentPatterns[] = {
    "MakeRegionBranchOpSuccessorInputsDead",
    "RemoveDuplicateSuccessorInputUses"};

// A valid module that depends on `seed` alone.
std::string GenerateProgram(uint32_t seed);

// Options to go with it, among those that MLIR's own driver has.
v1::Config GenerateConfig(uint32_t seed);

}  // namespace canon

#endif  // CANON_TESTS_PROPERTY_PROGRAM_GENERATOR_H_
