// Random numbers. There are eight streams on all hardware, so a seed gives the same draws anywhere.

typedef float Floats __attribute__((vector_size(8 * LANES), may_alias));
typedef int32_t Ints __attribute__((vector_size(8 * LANES)));

// xoshiro256++ (Blackman and Vigna), on one word or a vector of them.
template <class Word>
struct Xoshiro {
    Word state[4];

    static INLINE Word rotated(Word x, int bits) { return x << bits | x >> (64 - bits); }

    INLINE Word next() {
        const Word result = rotated(state[0] + state[3], 23) + state[0], shifted = state[1] << 17;
        state[2] ^= state[0];
        state[3] ^= state[1];
        state[1] ^= state[2];
        state[0] ^= state[3];
        state[2] ^= shifted;
        state[3] = rotated(state[3], 45);
        return result;
    }
};

struct Random {
    static constexpr int STREAMS = 8, BATCH = 4 * STREAMS;

    Xoshiro<Words> streams[STREAMS / LANES];
    Xoshiro<uint64_t> single;
    alignas(64) float spare[BATCH];
    int spares_left;

    void seed(uint64_t seed) {
        const auto splitmix = [&seed] {
            uint64_t z = seed += 0x9e3779b97f4a7c15;
            z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
            z = (z ^ z >> 27) * 0x94d049bb133111eb;
            return z ^ z >> 31;
        };
        for (int stream = 0; stream < STREAMS; ++stream)
            for (Words& word : streams[stream / LANES].state) word[stream % LANES] = splitmix();
        for (uint64_t& word : single.state) word = splitmix();
        spares_left = 0;
    }

    INLINE double uniform() { return (int64_t)(single.next() >> 11) * 0x1p-53; }

    INLINE double normal() {
        if (!spares_left) fill_with_normals(spare, spares_left = BATCH);
        return spare[--spares_left];
    }

    // Box-Muller in single precision, which cuts the tails at 6.6 SD. Writes whole batches, each
    // of which starts as random bits: half for radii, half for angles. Short loops over a strip
    // let the processor overlap far more of the work than one long loop does.
    __attribute__((noinline)) void fill_with_normals(float* out, int64_t count) {
        constexpr int PARTS = STREAMS / LANES, STRIP = 32 * BATCH;
        for (int64_t done = 0; done < count; done += STRIP) {
            Floats* const begin = (Floats*)(out + done);
            Floats* const end = (Floats*)(out + (count - done < STRIP ? count : done + STRIP));
            for (int part = 0; part < PARTS; ++part) {
                Xoshiro<Words> stream = streams[part];
                for (Floats* at = begin; at < end; at += PARTS) at[part] = (Floats)stream.next();
                streams[part] = stream;
            }
            for (Floats* at = begin; at < end; at += 2 * PARTS)
                for (int part = 0; part < PARTS; ++part) at[part] = minus_two_log((Ints)at[part]);
            for (Floats* at = begin; at < end; at += 2 * PARTS)
                for (int part = 0; part < PARTS; ++part) to_point(at[part], at[PARTS + part]);
        }
    }

    // Of a uniform u = 2^exponent * m, where m lies within a factor sqrt(2) of 1.
    static INLINE Floats minus_two_log(Ints bits) {
        const Floats u = (__builtin_convertvector(bits & INT32_MAX, Floats) + 0.5f) * 0x1p-31f;
        const Ints exponent = ((Ints)u - 0x3f3504f3) >> 23;
        const Floats m = (Floats)((Ints)u - exponent * (1 << 23));
        const Floats s = (m - 1) / (m + 1), s2 = s * s;
        const Floats series = 4 + s2 * (4 / 3.f + s2 * (4 / 5.f + s2 * (4 / 7.f)));
        return __builtin_convertvector(exponent, Floats) * -1.38629436f - s * series;
    }

    // Turns a squared radius in x and an angle's bits in y into the point's coordinates.
    static INLINE void to_point(Floats& x, Floats& y) {
        const Floats square = x;
        Floats radius;
#pragma GCC unroll 16  // or clang takes the roots one at a time
        for (int lane = 0; lane < 2 * LANES; ++lane) radius[lane] = __builtin_sqrtf(square[lane]);
        // The angle covers half a turn, and the lowest bit mirrors it into the other half.
        const Ints bits = (Ints)y;
        const Floats a = __builtin_convertvector(bits, Floats) * (3.14159265f * 0x1p-32f);
        const Floats a2 = a * a, a4 = a2 * a2;
        const Floats sine =
            a * (1 - a2 * (1 / 6.f) + a4 * (1 / 120.f - a2 * (1 / 5040.f) + a4 * (1 / 362880.f)));
        const Floats cosine = 1 - a2 * (1 / 2.f) +
            a4 * (1 / 24.f - a2 * (1 / 720.f) + a4 * (1 / 40320.f - a2 * (1 / 3628800.f)));
        x = (Floats)((Ints)(radius * cosine) ^ bits << 31);
        y = radius * sine;
    }
};
