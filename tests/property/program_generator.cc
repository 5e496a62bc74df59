#include "tests/property/program_generator.h"

#include <algorithm>
#include <random>
#include <vector>

#include "absl/strings/str_cat.h"

namespace canon {
namespace {

using Names = std::vector<std::string>;

// The values that dominate a point in the program.
struct Scope {
  Names integers = {"%a", "%b"};
  Names conditions = {"%p"};
};

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string Module() {
    Emit("func.func private @use(i32)");
    for (int i = Below(2); i >= 0; --i) Function(i);
    return text_;
  }

 private:
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }

  // Favours the last few, so that values form chains.
  std::string Pick(const Names& names) {
    const size_t reach = Below(4) == 0 ? names.size() : 3;
    return names[names.size() - 1 - Below(std::min(reach, names.size()))];
  }

  std::string AnyOf(const Names& names) { return names[Below(names.size())]; }

  std::string NewName() { return absl::StrCat("%v", next_value_++); }

  template <typename... Parts>
  void Emit(const Parts&... parts) {
    absl::StrAppend(&text_, parts..., "\n");
  }

  // Branches only go forward, so every block may use the entry block's values.
  void Function(int number) {
    Emit("func.func @f", number, "(%a: i32, %b: i32, %p: i1) -> i32 {");
    const int blocks = Below(5);
    Scope entry;
    Ops(entry, 3 + Below(10), /*depth=*/0);
    Terminator(entry, /*block=*/0, blocks);
    for (int block = 1; block <= blocks; ++block) {
      Scope scope = entry;
      scope.integers.push_back(NewName());
      Emit("^b", block, "(", scope.integers.back(), ": i32):");
      Ops(scope, Below(4), /*depth=*/0);
      Terminator(scope, block, blocks);
    }
    Emit("}");
  }

  void Terminator(const Scope& scope, int block, int blocks) {
    const auto successor = [&] {
      const int target = block + 1 + Below(blocks - block);
      return absl::StrCat("^b", target, "(", Pick(scope.integers), " : i32)");
    };
    const int choice = block == blocks ? 0 : Below(6);
    if (choice == 0) {
      Emit("return ", Pick(scope.integers), " : i32");
    } else if (choice == 1) {
      Emit("cf.br ", successor());
    } else if (choice == 2) {
      Emit("cf.switch ", Pick(scope.integers),
           " : i32, [default: ", successor(), ", 1: ", successor(), "]");
    } else {
      Emit("cf.cond_br ", Pick(scope.conditions), ", ", successor(), ", ",
           successor());
    }
  }

  void Ops(Scope& scope, int count, int depth) {
    for (int i = 0; i < count; ++i) Op(scope, depth);
  }

  void Body(Scope scope, int depth) {
    Ops(scope, Below(4), depth + 1);
    Emit("scf.yield ", Pick(scope.integers), " : i32");
  }

  void Op(Scope& scope, int depth) {
    const std::string name = NewName();
    const std::string lhs = Pick(scope.integers);
    const std::string rhs = Pick(scope.integers);
    const std::string condition = Pick(scope.conditions);
    const int choice = Below(depth < 2 ? 20 : 16);
    if (choice == 0) {
      Emit("func.call @use(", lhs, ") : (i32) -> ()");
      return;
    }
    if (choice <= 2) {
      if (Below(3) == 0) {
        Emit(name, " = arith.constant ", AnyOf({"true", "false"}));
      } else {
        Emit(name, " = arith.cmpi ", AnyOf({"eq", "ne", "slt", "uge"}), ", ",
             lhs, ", ", rhs, " : i32");
      }
      scope.conditions.push_back(name);
      return;
    }
    if (choice <= 6) {
      Emit(name, " = arith.constant ", Below(5) - 1, " : i32");
    } else if (choice <= 13) {
      Emit(name, " = arith.",
           AnyOf({"addi", "addi", "subi", "muli", "andi", "ori", "xori",
                  "maxsi", "shli"}),
           " ", lhs, ", ", rhs, " : i32");
    } else if (choice == 14) {
      Emit(name, " = arith.select ", condition, ", ", lhs, ", ", rhs, " : i32");
    } else if (choice == 15) {
      Emit(name, " = arith.extui ", condition, " : i1 to i32");
    } else if (choice <= 17) {
      Emit(name, " = scf.if ", condition, " -> i32 {");
      Body(scope, depth);
      Emit("} else {");
      Body(scope, depth);
      Emit("}");
    } else if (choice == 18) {
      For(name, scope, depth);
    } else {
      While(name, scope, depth);
    }
    scope.integers.push_back(name);
  }

  void For(const std::string& name, Scope scope, int depth) {
    const std::string step = NewName();
    const std::string index = NewName();
    const std::string carried = NewName();
    Emit(step, " = arith.constant 1 : i32");
    Emit(name, " = scf.for ", index, " = ", Pick(scope.integers), " to ",
         Pick(scope.integers), " step ", step, " iter_args(", carried, " = ",
         Pick(scope.integers), ") -> i32 : i32 {");
    scope.integers.insert(scope.integers.end(), {index, carried});
    Body(scope, depth);
    Emit("}");
  }

  void While(const std::string& name, Scope scope, int depth) {
    Scope before = scope;
    before.integers.push_back(NewName());
    Emit(name, " = scf.while (", before.integers.back(), " = ",
         Pick(scope.integers), ") : (i32) -> i32 {");
    Ops(before, Below(3), depth + 1);
    Emit("scf.condition(", Pick(before.conditions), ") ", Pick(before.integers),
         " : i32");
    scope.integers.push_back(NewName());
    Emit("} do {\n^bb0(", scope.integers.back(), ": i32):");
    Body(scope, depth);
    Emit("}");
  }

  std::mt19937 random_;
  std::string text_;
  int next_value_ = 0;
};

}  // namespace

std::string GenerateProgram(uint32_t seed) { return Generator(seed).Module(); }

v1::Config GenerateConfig(uint32_t seed) {
  std::mt19937 random(~seed);
  const auto below = [&](int bound) {
    return static_cast<int>(random() % bound);
  };
  v1::Config config;
  config.set_top_down(below(2) == 0);
  config.set_region_simplify(static_cast<v1::RegionSimplify>(1 + below(3)));
  config.set_max_iterations(below(3) == 0 ? 1 + below(2) : 10);
  config.set_max_num_rewrites(below(3) == 0 ? 1 + below(4) : -1);
  config.set_fold(below(8) != 0);
  config.set_cse_constants(below(8) != 0);
  return config;
}

}  // namespace canon
