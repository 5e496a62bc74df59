#include "core/check/solver.h"

#include <z3++.h>

#include <string>
#include <unordered_map>
#include <vector>

#include "core/check/float.h"
#include "llvm/ADT/StringExtras.h"

namespace canon::check {
namespace {

using Kind = Expression::Kind;

constexpr unsigned kEffort = 150'000;
constexpr size_t kMaxExpressions = 3000;
// The circuits of wider ones take longer to build than the effort would last.
constexpr unsigned kMaxMultiplierWidth = 32;
constexpr unsigned kMaxDividerWidth = 16;
constexpr unsigned kMaxFloatAdderWidth = 32;

class Translator {
 public:
  explicit Translator(z3::context& z3) : z3_(z3) {}

  bool is_too_large() const { return translated_.size() > kMaxExpressions; }

  z3::expr Translate(const Term& term) {
    if (term.is_known())
      return z3_.bv_val(
          llvm::toString(term.bits(), 10, /*Signed=*/false).c_str(),
          term.width());
    if (const auto known = translated_.find(term.hash());
        known != translated_.end())
      return known->second;
    if (is_too_large()) return z3_.bv_val(0, term.width());
    const Expression& expression = *term.expression();
    std::vector<z3::expr> operands;
    operands.reserve(expression.operands.size());
    for (const Term& each : expression.operands)
      operands.push_back(Translate(each));
    const z3::expr result = IsInterpreted(expression)
                                ? Interpret(expression, operands)
                                : Abstract(expression, operands);
    translated_.emplace(term.hash(), result);
    return result;
  }

  Model Read(const z3::model& found) const {
    Model model;
    for (const auto& [id, variable] : variables_) {
      const z3::expr value = found.eval(variable, /*model_completion=*/true);
      model[id] = llvm::APInt(variable.get_sort().bv_size(),
                              Z3_get_numeral_string(z3_, value), 10);
    }
    return model;
  }

 private:
  static bool IsInterpreted(const Expression& expression) {
    for (const Format* format : {expression.from, expression.to}) {
      if (format != nullptr && !IsIeee(*format)) return false;
    }
    const auto& operands = expression.operands;
    switch (expression.kind) {
      case Kind::kCall:
        return false;
      case Kind::kMultiply:
        return expression.width <= kMaxMultiplierWidth ||
               operands[0].is_known() || operands[1].is_known();
      case Kind::kDivide:
      case Kind::kRemainder:
        return expression.width <= kMaxDividerWidth ||
               (operands[1].is_known() && operands[1].bits().isPowerOf2());
      case Kind::kFloatAdd:
        return expression.width <= kMaxFloatAdderWidth ||
               operands[0].is_known() || operands[1].is_known();
      default:
        return true;
    }
  }

  // What holds for any function holds for this one.
  z3::expr Abstract(const Expression& expression,
                    const std::vector<z3::expr>& operands) {
    z3::sort_vector domain(z3_);
    z3::expr_vector arguments(z3_);
    for (const z3::expr& each : operands) {
      domain.push_back(each.get_sort());
      arguments.push_back(each);
    }
    Expression function = expression;
    function.operands.clear();
    const std::string name =
        "f" + std::to_string(Term(std::move(function)).hash());
    return z3_.function(name.c_str(), domain,
                        z3_.bv_sort(expression.width))(arguments);
  }

  z3::expr Interpret(const Expression& expression,
                     const std::vector<z3::expr>& x) {
    const bool is_signed = expression.parameter == 1;
    const auto lowest = static_cast<unsigned>(expression.parameter);
    switch (expression.kind) {
      case Kind::kVariable: {
        const std::string name = "x" + std::to_string(expression.parameter);
        return variables_
            .emplace(expression.parameter,
                     z3_.bv_const(name.c_str(), expression.width))
            .first->second;
      }
      case Kind::kAdd:
        return x[0] + x[1];
      case Kind::kSubtract:
        return x[0] - x[1];
      case Kind::kMultiply:
        return x[0] * x[1];
      case Kind::kDivide:
        return is_signed ? x[0] / x[1] : z3::udiv(x[0], x[1]);
      case Kind::kRemainder:
        return is_signed ? z3::srem(x[0], x[1]) : z3::urem(x[0], x[1]);
      case Kind::kAnd:
        return x[0] & x[1];
      case Kind::kOr:
        return x[0] | x[1];
      case Kind::kXor:
        return x[0] ^ x[1];
      case Kind::kShiftLeft:
        return z3::shl(x[0], x[1]);
      case Kind::kShiftRight:
        return is_signed ? z3::ashr(x[0], x[1]) : z3::lshr(x[0], x[1]);
      case Kind::kEqual:
        return ToBit(x[0] == x[1]);
      case Kind::kLess:
        return ToBit(is_signed ? x[0] < x[1] : z3::ult(x[0], x[1]));
      case Kind::kSelect:
        return z3::ite(x[0] == 1, x[1], x[2]);
      case Kind::kExtract:
        return x[0].extract(lowest + expression.width - 1, lowest);
      case Kind::kExtend: {
        const unsigned more = expression.width - expression.operands[0].width();
        return is_signed ? z3::sext(x[0], more) : z3::zext(x[0], more);
      }
      case Kind::kConcat:
        return z3::concat(x[0], x[1]);
      default:
        return InterpretFloat(expression, x);
    }
  }

  z3::expr InterpretFloat(const Expression& expression,
                          const std::vector<z3::expr>& x) {
    const auto operand = [&](size_t index) {
      return Wrap(Z3_mk_fpa_to_fp_bv(z3_, x[index], SortOf(*expression.from)));
    };
    const auto result = [&](Z3_ast number) {
      return ToBits(Wrap(number), *expression.to);
    };
    const auto rounding = [&] {
      return ModeOf(static_cast<Rounding>(expression.parameter));
    };
    const bool is_signed = expression.parameter == 1;
    const z3::expr nearest = ModeOf(Rounding::NearestTiesToEven);
    switch (expression.kind) {
      case Kind::kIsNan:
        return ToBit(Wrap(Z3_mk_fpa_is_nan(z3_, operand(0))));
      case Kind::kFloatLess:
        return ToBit(Wrap(Z3_mk_fpa_lt(z3_, operand(0), operand(1))));
      case Kind::kFloatAdd:
        return result(Z3_mk_fpa_add(z3_, nearest, operand(0), operand(1)));
      case Kind::kFloatToFloat:
        return result(Z3_mk_fpa_to_fp_float(z3_, rounding(), operand(0),
                                            SortOf(*expression.to)));
      case Kind::kIntToFloat:
        return result(
            (is_signed ? Z3_mk_fpa_to_fp_signed : Z3_mk_fpa_to_fp_unsigned)(
                z3_, nearest, x[0], SortOf(*expression.to)));
      case Kind::kFloatToInt:
        return Wrap((is_signed ? Z3_mk_fpa_to_sbv : Z3_mk_fpa_to_ubv)(
            z3_, ModeOf(Rounding::TowardZero), operand(0), expression.width));
      default:
        return result(Z3_mk_fpa_round_to_integral(z3_, rounding(), operand(0)));
    }
  }

  z3::expr Wrap(Z3_ast ast) { return {z3_, ast}; }

  z3::expr ToBit(const z3::expr& truth) {
    return z3::ite(truth, z3_.bv_val(1, 1), z3_.bv_val(0, 1));
  }

  // Z3 would be free to give a NaN the bits of a number.
  z3::expr ToBits(const z3::expr& number, const Format& format) {
    const z3::expr is_nan = Wrap(Z3_mk_fpa_is_nan(z3_, number));
    const z3::expr bits = Wrap(Z3_mk_fpa_to_ieee_bv(z3_, number));
    return z3::ite(is_nan,
                   Translate(Float::Of(llvm::APFloat::getQNaN(format)).bits),
                   bits);
  }

  z3::sort SortOf(const Format& format) {
    const unsigned precision = llvm::APFloat::semanticsPrecision(format);
    return z3_.fpa_sort(llvm::APFloat::semanticsSizeInBits(format) - precision,
                        precision);
  }

  z3::expr ModeOf(Rounding rounding) {
    switch (rounding) {
      case Rounding::TowardZero:
        return Wrap(Z3_mk_fpa_rtz(z3_));
      case Rounding::TowardPositive:
        return Wrap(Z3_mk_fpa_rtp(z3_));
      case Rounding::TowardNegative:
        return Wrap(Z3_mk_fpa_rtn(z3_));
      case Rounding::NearestTiesToAway:
        return Wrap(Z3_mk_fpa_rna(z3_));
      default:
        return Wrap(Z3_mk_fpa_rne(z3_));
    }
  }

  z3::context& z3_;
  std::unordered_map<uint64_t, z3::expr> translated_;
  std::map<uint64_t, z3::expr> variables_;
};

}  // namespace

struct Solver::Z3 {
  z3::context context;
};

Solver::Solver() = default;
Solver::~Solver() = default;

Solver::Answer Solver::Solve(const Term& formula, Model& model) {
  if (formula.is_known())
    return formula.is_true() ? Answer::kSatisfiable : Answer::kUnsatisfiable;
  if (z3_ == nullptr) z3_ = std::make_unique<Z3>();
  z3::context& z3 = z3_->context;
  // Z3 throws when its effort runs out in some of its stages.
  try {
    Translator translator(z3);
    const z3::expr goal = translator.Translate(formula) == 1;
    if (translator.is_too_large()) return Answer::kUnknown;
    const z3::tactic simplify(z3, "simplify");
    z3::solver solver =
        (simplify & z3::tactic(z3, "fpa2bv") & simplify & z3::tactic(z3, "smt"))
            .mk_solver();
    solver.set("rlimit", kEffort);
    solver.add(goal);
    const z3::check_result result = solver.check();
    if (result == z3::unknown) return Answer::kUnknown;
    if (result == z3::unsat) return Answer::kUnsatisfiable;
    model = translator.Read(solver.get_model());
    return Answer::kSatisfiable;
  } catch (const z3::exception&) {
    return Answer::kUnknown;
  }
}

}  // namespace canon::check
