// Vectors of cells, and Brian2's functions on them. Only GCC and clang have these types.

#include <stdint.h>

#define INLINE inline __attribute__((always_inline))

// Vectors wider than the hardware's are several times slower than ones that fit.
#if defined(__AVX512F__)
constexpr int LANES = 8;
#elif defined(__AVX__)
constexpr int LANES = 4;
#else
constexpr int LANES = 2;
#endif

typedef double Vec __attribute__((vector_size(8 * LANES)));
typedef decltype(Vec{} < Vec{}) Mask;
typedef uint64_t Words __attribute__((vector_size(8 * LANES)));

static INLINE Vec wide(Vec x) { return x; }
static INLINE Vec wide(double x) { return x - Vec{}; }

static INLINE Vec from_singles(const float* singles) {
    Vec x;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; ++lane) x[lane] = singles[lane];
    return x;
}

static INLINE Vec number(Mask truth) { return truth ? wide(1) : wide(0); }
static INLINE double number(bool truth) { return truth; }

// One bit for each lane that is true.
static INLINE unsigned lane_bits(Mask truth) {
#if defined(__AVX512DQ__)
    typedef long long Quads __attribute__((vector_size(64)));
    return __builtin_ia32_cvtq2mask512((Quads)truth);
#elif defined(__AVX__) && !defined(__AVX512F__)
    return __builtin_ia32_movmskpd256((Vec)truth);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; ++lane) bits |= truth[lane] & 1 << lane;
    return bits;
#endif
}

static INLINE Mask lanes_of(unsigned bits) {
    Words own_bit = {};
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; ++lane) own_bit[lane] = 1 << lane;
    return (own_bit & bits) != 0;
}

// Decaying currents end among the denormal numbers, which some processors handle very slowly.
struct FlushDenormals {
#if defined(__SSE2__)
    const unsigned before = __builtin_ia32_stmxcsr();
    FlushDenormals() { __builtin_ia32_ldmxcsr(before | 0x8040); }
    ~FlushDenormals() { __builtin_ia32_ldmxcsr(before); }
#endif
};

template <class Number, class Low, class High>
static INLINE auto f_clip(Number x, Low low, High high) {
    const auto raised = low > x ? low : x;  // in this order, NaN passes through
    return high < raised ? high : raised;
}

// Not constants, because GCC would then clip by comparing and blending, which is much slower.
__attribute__((visibility("hidden"))) Vec least_exponent = Vec{} - 708, most_exponent = Vec{} + 709;

// exp(x) = scale * (1 + excess), to about 1e-15.
struct Exponential {
    Vec scale, excess;

    INLINE Exponential(Vec x) {
        x = f_clip(x, least_exponent, most_exponent);
        constexpr double ROUNDER = 0x1.8p52 + 1023;  // leaves the biased exponent in the low bits
        const Vec rounded = x * 1.4426950408889634 + ROUNDER;
        const Vec r = x - (rounded - ROUNDER) * 0.6931471805599453;
        scale = (Vec)((Words)rounded << 52);
        // A Chebyshev fit of expm1(r) / r, in two halves so that their products overlap.
        const Vec r2 = r * r;
        const Vec even = 0.5 + r2 * (0.041666666666651364 + r2 * (0.0013888888905871347 +
                               r2 * (2.4801536409064087e-05 + r2 * 2.761379555451986e-07)));
        const Vec odd = 0.16666666666648303 + r2 * (0.008333333353717156 +
                        r2 * (0.0001984120875699232 + r2 * 2.7625102005388108e-06));
        excess = r + r2 * (even + r * odd);
    }
};

static INLINE Vec f_exp(Vec x) {
    const Exponential e(x);
    return e.scale * e.excess + e.scale;
}
static INLINE Vec f_expm1(Vec x) {
    const Exponential e(x);
    return e.scale * e.excess + (e.scale - 1);
}
static INLINE double f_exp(double x) { return __builtin_exp(x); }
static INLINE double f_expm1(double x) { return __builtin_expm1(x); }

template <class Number>
static INLINE Number f_exprel(Number x) { return x == 0 ? x + 1 : f_expm1(x) / x; }
template <class Number>
static INLINE Number f_inverse_exprel(Number x) { return x == 0 ? x + 1 : x / f_expm1(x); }
template <class Number>
static INLINE Number f_sign(Number x) { return number(x > 0) - number(x < 0); }

static INLINE Vec f_abs(Vec x) { return (Vec)((Words)x & INT64_MAX); }
static INLINE double f_abs(double x) { return __builtin_fabs(x); }

template <int POWER, class Number>
static INLINE Number whole_power(Number x) {
    if constexpr (POWER == 1) return x;
    else if constexpr (POWER % 2) return x * whole_power<POWER - 1>(x);
    else return whole_power<POWER / 2>(x * x);
}

static INLINE double f_pow(double x, double y) { return __builtin_pow(x, y); }
template <class Base, class Exponent>
static inline Vec f_pow(Base base, Exponent exponent) {
    Vec x = wide(base), y = wide(exponent);
    for (int lane = 0; lane < LANES; ++lane) x[lane] = f_pow(x[lane], y[lane]);
    return x;
}

// The functions that are rare in a cell's equations go lane by lane.
#define LANE_BY_LANE(name, builtin)                                          \
    static INLINE double name(double x) { return __builtin_##builtin(x); }   \
    static inline Vec name(Vec x) {                                          \
        for (int lane = 0; lane < LANES; ++lane) x[lane] = name(x[lane]);    \
        return x;                                                            \
    }
LANE_BY_LANE(f_arccos, acos)
LANE_BY_LANE(f_arcsin, asin)
LANE_BY_LANE(f_arctan, atan)
LANE_BY_LANE(f_ceil, ceil)
LANE_BY_LANE(f_cos, cos)
LANE_BY_LANE(f_cosh, cosh)
LANE_BY_LANE(f_floor, floor)
LANE_BY_LANE(f_int, trunc)
LANE_BY_LANE(f_log, log)
LANE_BY_LANE(f_log10, log10)
LANE_BY_LANE(f_log1p, log1p)
LANE_BY_LANE(f_sin, sin)
LANE_BY_LANE(f_sinh, sinh)
LANE_BY_LANE(f_sqrt, sqrt)
LANE_BY_LANE(f_tan, tan)
LANE_BY_LANE(f_tanh, tanh)
