// Random numbers. There are eight streams on all hardware, so a seed gives the same draws anywhere.

typedef float Floats __attribute__((vector_size(8 * LANES)));
typedef int32_t Ints __attribute__((vector_size(8 * LANES)));
typedef float FloatPerCell __attribute__((vector_size(4 * LANES), aligned(4)));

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
    float spare[BATCH];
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

    // Box-Muller in single precision, which cuts the tails at 6.6 SD. Writes whole batches.
    __attribute__((noinline)) void fill_with_normals(float* out, int64_t count) {
        for (int part = 0; part < STREAMS / LANES; ++part) {
            Xoshiro<Words> stream = streams[part];
            for (float* at = out + 2 * LANES * part; at < out + count + 2 * LANES * part;
                 at += BATCH) {
                const Floats radius = radii((Ints)stream.next());
                const Ints bits = (Ints)stream.next();
                // The angle covers half a turn, and the lowest bit mirrors it into the other half.
                const Floats angle = __builtin_convertvector(bits, Floats) * (3.14159265f * 0x1p-32f);
                const Floats a2 = angle * angle;
                const Floats sine = angle * (1 + a2 * (-1 / 6.f + a2 * (1 / 120.f +
                                    a2 * (-1 / 5040.f + a2 * (1 / 362880.f)))));
                const Floats cosine = 1 + a2 * (-1 / 2.f + a2 * (1 / 24.f +
                                      a2 * (-1 / 720.f + a2 * (1 / 40320.f + a2 * (-1 / 3628800.f)))));
                const Floats x = (Floats)((Ints)(radius * cosine) ^ bits << 31), y = radius * sine;
                __builtin_memcpy(at, &x, sizeof x);
                __builtin_memcpy(at + BATCH / 2, &y, sizeof y);
            }
            streams[part] = stream;
        }
    }

    // sqrt(-2 log u) for uniform u, where u = 2^exponent * m and m lies within a factor sqrt(2) of 1.
    static INLINE Floats radii(Ints bits) {
        const Floats u = (__builtin_convertvector(bits & INT32_MAX, Floats) + 0.5f) * 0x1p-31f;
        const Ints exponent = ((Ints)u - 0x3f3504f3) >> 23;
        const Floats m = (Floats)((Ints)u - exponent * (1 << 23));
        const Floats s = (m - 1) / (m + 1), s2 = s * s;
        Floats square = __builtin_convertvector(exponent, Floats) * -1.38629436f -
                        s * (4 + s2 * (4 / 3.f + s2 * (4 / 5.f + s2 * (4 / 7.f))));
        Floats radius;
        for (int lane = 0; lane < 2 * LANES; ++lane) radius[lane] = __builtin_sqrtf(square[lane]);
        return radius;
    }
};
