// The complex dialect.

#include <complex>

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/elementwise.h"

namespace canon::check {
namespace {

struct Complex {
  Float re;
  Float im;
};

using HostComplex = std::complex<double>;

Complex PartsOf(const Lane& x, size_t operand) {
  const Format* format = x.real(operand).format;
  const unsigned width = x[operand].width() / 2;
  return {{format, Extract(x[operand], 0, width)},
          {format, Extract(x[operand], width, width)}};
}

Term ComputedParts(Lane& x, const Complex& z) {
  return Concat(x.Computed(z.im), x.Computed(z.re));
}

Term MovedParts(Lane& x, const Term& bits) {
  x.is_computed = llvm::any_of(
      x.operands, [](const Scalar& each) { return each.is_computed; });
  return bits;
}

// `names` are for the real and the imaginary part. A float result is the
// former.
Semantics OnHost(std::pair<const char*, const char*> names,
                 HostComplex (*function)(HostComplex, HostComplex)) {
  return Elementwise(
      [=](Lane& x) {
        const Complex a = PartsOf(x, 0);
        const Complex b =
            x.operands.size() == 1 ? a
            : x.real(1).format != nullptr
                ? PartsOf(x, 1)
                : Complex{FromInteger(x[1], Sign::kSigned, *a.re.format),
                          Float::Of(*a.re.format, 0)};
        const auto part = [&](const char* name, bool is_real) {
          return Call(name, {a.re, a.im, b.re, b.im},
                      [&](llvm::ArrayRef<double> each) {
                        const HostComplex result =
                            function({each[0], each[1]}, {each[2], each[3]});
                        return is_real ? result.real() : result.imag();
                      });
        };
        // The dialect does not say what these make of infinities and NaNs.
        for (const Float& each : {a.re, a.im, b.re, b.im}) {
          if (x.machine.options().is_source)
            x.PoisonIf(IsNan(each) | IsInfinite(each));
        }
        const Float re = part(names.first, /*is_real=*/true);
        return x.width() == re.bits.width()
                   ? x.Computed(re)
                   : ComputedParts(x,
                                   {re, part(names.second, /*is_real=*/false)});
      },
      {.is_inexact = true});
}

Term AreEqualParts(const Lane& x) {
  return Equal(PartsOf(x, 0).re, PartsOf(x, 1).re) &
         Equal(PartsOf(x, 0).im, PartsOf(x, 1).im);
}

void DefineComplexFunctions(SemanticsTable& table) {
  using Z = HostComplex;
  table["complex.abs"] =
      OnHost({"cabs", ""}, [](Z a, Z) { return Z(std::abs(a)); });
  table["complex.angle"] =
      OnHost({"carg", ""}, [](Z a, Z) { return Z(std::arg(a)); });
  table["complex.atan2"] = OnHost({"catan2.re", "catan2.im"}, [](Z y, Z x) {
    return Z(0, -1) * std::log((x + Z(0, 1) * y) / std::sqrt(x * x + y * y));
  });
  table["complex.cos"] =
      OnHost({"ccos.re", "ccos.im"}, [](Z a, Z) { return std::cos(a); });
  table["complex.div"] =
      OnHost({"cdiv.re", "cdiv.im"}, [](Z a, Z b) { return a / b; });
  table["complex.exp"] =
      OnHost({"cexp.re", "cexp.im"}, [](Z a, Z) { return std::exp(a); });
  table["complex.expm1"] = OnHost({"cexpm1.re", "cexpm1.im"},
                                  [](Z a, Z) { return std::exp(a) - 1.0; });
  table["complex.log"] =
      OnHost({"clog.re", "clog.im"}, [](Z a, Z) { return std::log(a); });
  table["complex.log1p"] = OnHost({"clog1p.re", "clog1p.im"},
                                  [](Z a, Z) { return std::log(a + 1.0); });
  Define(table, {"complex.pow", "complex.powi"},
         OnHost({"cpow.re", "cpow.im"},
                [](Z a, Z b) { return b == 0.0 ? Z(1) : std::pow(a, b); }));
  table["complex.rsqrt"] = OnHost({"crsqrt.re", "crsqrt.im"},
                                  [](Z a, Z) { return 1.0 / std::sqrt(a); });
  table["complex.sign"] = OnHost({"csign.re", "csign.im"}, [](Z a, Z) {
    return a == 0.0 ? a : a / std::abs(a);
  });
  table["complex.sin"] =
      OnHost({"csin.re", "csin.im"}, [](Z a, Z) { return std::sin(a); });
  table["complex.sqrt"] =
      OnHost({"csqrt.re", "csqrt.im"}, [](Z a, Z) { return std::sqrt(a); });
  table["complex.tan"] =
      OnHost({"ctan.re", "ctan.im"}, [](Z a, Z) { return std::tan(a); });
  table["complex.tanh"] =
      OnHost({"ctanh.re", "ctanh.im"}, [](Z a, Z) { return std::tanh(a); });
}

}  // namespace

void DefineComplex(SemanticsTable& table) {
  DefineComplexFunctions(table);
  table["complex.create"] =
      Elementwise([](Lane& x) { return MovedParts(x, Concat(x[1], x[0])); });
  table["complex.re"] =
      Elementwise([](Lane& x) { return MovedParts(x, PartsOf(x, 0).re.bits); });
  table["complex.im"] =
      Elementwise([](Lane& x) { return MovedParts(x, PartsOf(x, 0).im.bits); });
  table["complex.conj"] = Elementwise([](Lane& x) {
    return MovedParts(x,
                      Concat((-PartsOf(x, 0).im).bits, PartsOf(x, 0).re.bits));
  });
  table["complex.neg"] = Elementwise([](Lane& x) {
    return MovedParts(
        x, Concat((-PartsOf(x, 0).im).bits, (-PartsOf(x, 0).re).bits));
  });
  table["complex.bitcast"] = Elementwise([](Lane& x) { return x.Bits(0); });
  table["complex.eq"] = Elementwise(AreEqualParts);
  table["complex.neq"] = Elementwise([](Lane& x) { return ~AreEqualParts(x); });
  table["complex.add"] = Elementwise([](Lane& x) {
    const auto [a, b] = std::pair(PartsOf(x, 0), PartsOf(x, 1));
    return ComputedParts(x, {a.re + b.re, a.im + b.im});
  });
  table["complex.sub"] = Elementwise([](Lane& x) {
    const auto [a, b] = std::pair(PartsOf(x, 0), PartsOf(x, 1));
    return ComputedParts(x, {a.re - b.re, a.im - b.im});
  });
  table["complex.mul"] = Elementwise([](Lane& x) {
    const auto [a, b] = std::pair(PartsOf(x, 0), PartsOf(x, 1));
    return ComputedParts(
        x, {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re});
  });
}

}  // namespace canon::check
