// The fused kernel. Each dollar sign marks a place for statements that Brian2 generated; their
// names begin with b_. Networks, inputs and seeds arrive at run time, in the first six structures,
// which layout.py mirrors.
//
// A block is one vector of cells, with all its variables side by side in memory.

#include <stdlib.h>

#include "vectors.h"
#include "random.h"

constexpr int VARIABLES = $variable_count, TABLES = $table_count;
constexpr int NORMALS = $normal_count;  // drawn for each cell in each step
constexpr int STEPS_BETWEEN_SLEEPS = 16;
constexpr int64_t MOST_SPIKES_IN_A_CHUNK = 1 << 20;

// The synapses of one source that share a table and a delay.
struct Bundle {
    int32_t table, delay, begin, end;
};

struct Table {
    const int32_t* targets;
    double* values;  // a row for each synapse
    int64_t bytes_to_copy;  // 0 if no spike changes the values
};

// What one variable does while its block sleeps.
struct Rest {
    double value, tolerance;  // a variable with an infinite tolerance keeps its own value
    int64_t keeps_decaying;
};

struct Network {
    int64_t cells, longest_delay;
    const double* constants;
    const int32_t* first_bundle;  // for each cell and then each input, and one more
    const Bundle* bundles;
    const Table* tables;
    const int64_t* death_steps;  // may be null
    const Rest* rest;  // null if nothing may sleep
};

struct Trial {
    const double* initial;
    const int32_t* input_cells;
    const int64_t* input_steps;
    int64_t inputs;
    uint64_t seed;
    const int64_t* recorded;  // pairs of a cell and a variable
    int64_t recorded_count;
};

// What `advance` hands back.
struct Chunk {
    const int32_t* cells;
    const int64_t* steps;
    int64_t count, until, diverged;
};

struct Block {
    Vec variable[VARIABLES];
};

template <class Item>
static Item* allocate(int64_t count) {
    const size_t bytes = (count * sizeof(Item) + 64) & ~size_t(63);
    void* memory = aligned_alloc(64, bytes);
    if (!memory) throw 0;
    return (Item*)__builtin_memset(memory, 0, bytes);
}

// std::vector would double the time to compile.
template <class Item>
struct List {
    Item* items;
    int64_t size, capacity;

    INLINE void push(Item item) {
        if (__builtin_expect(size == capacity, 0)) grow();
        items[size++] = item;
    }
    __attribute__((noinline)) void grow() {
        void* memory = realloc(items, (2 * capacity + 64) * sizeof(Item));
        if (!memory) throw 0;
        items = (Item*)memory;
        capacity = 2 * capacity + 64;
    }
};

struct Model {
    const double* constants;
$constants

    // Updates a block, and returns which of its cells reach the threshold.
    INLINE Mask integrate(Block& block, double step, const float* normals, int64_t stride) const {
        const Vec b__step = wide(step), b_t = wide(step * b_dt);
        const auto normal = [=](int which) { return from_singles(normals + which * stride); };
$integrate
        return b__fired;
    }

    INLINE void reset(Block& block, double step, Mask fired) const {
        const Vec b__step = wide(step), b_t = wide(step * b_dt);
$reset
    }

    template <int TABLE>
    INLINE void on_spike(double* values, int64_t synapse, Block& block, int lane, double b_t,
                         Random& random) const {
        double* const cell = (double*)&block + lane;
$on_spike
    }
};

struct Firing {
    int32_t block;
    unsigned lanes;
};

struct Simulation {
    Network network;
    Trial trial;
    Random random;
    int64_t step, next_input, block_count, slot_mask, normals_stride;
    Block* blocks;
    double* values[TABLES + 1];
    float* normals;
    Firing* firings;
    List<int32_t>* queue;  // the bundles that are due, for each coming step
    List<int32_t> spike_cells;
    List<int64_t> spike_steps;

    int64_t* asleep_since;  // 0 while the block is awake
    int32_t* awake;
    int64_t awake_count;
    bool some_woke;
    double decay[VARIABLES];  // in one step, for the variables that keep decaying

    void start() {
        block_count = (network.cells + LANES - 1) / LANES;
        blocks = allocate<Block>(block_count);
        __builtin_memcpy(blocks, trial.initial, block_count * sizeof(Block));
        for (int index = 0; index < TABLES; ++index) {
            const Table& table = network.tables[index];
            values[index] = table.values;
            if (table.bytes_to_copy) {
                values[index] = (double*)allocate<char>(table.bytes_to_copy);
                __builtin_memcpy(values[index], table.values, table.bytes_to_copy);
            }
        }
        while (slot_mask < network.longest_delay) slot_mask = 2 * slot_mask + 1;
        queue = allocate<List<int32_t>>(slot_mask + 1);
        firings = allocate<Firing>(block_count);
        normals_stride = (network.cells + Random::BATCH - 1) / Random::BATCH * Random::BATCH;
        normals = allocate<float>(NORMALS * normals_stride);
        random.seed(trial.seed);
        asleep_since = allocate<int64_t>(block_count);
        awake = allocate<int32_t>(block_count);
        some_woke = true;
    }

    void finish() {
        for (int index = 0; index < TABLES; ++index)
            if (values[index] != network.tables[index].values) free(values[index]);
        for (int64_t slot = 0; queue && slot <= slot_mask; ++slot) free(queue[slot].items);
        void* const owned[] = {blocks, queue, firings, normals, asleep_since, awake,
                               spike_cells.items, spike_steps.items, this};
        for (void* memory : owned) free(memory);
    }

    // The order within a step is Brian2's: update, threshold, synapses, reset.
    void advance(int64_t until, double* samples) {
        const FlushDenormals flush;
        const Model model{network.constants};
        if (step == 0 && network.rest) measure_decay(model);
        spike_cells.size = spike_steps.size = 0;
        for (; step < until && spike_cells.size < MOST_SPIKES_IN_A_CHUNK; ++step) {
            if (some_woke) list_awake_blocks();
            for (int64_t k = 0; k < trial.recorded_count; ++k) *samples++ = sample(k);
            if (NORMALS) random.fill_with_normals(normals, NORMALS * normals_stride);

            const int64_t firing_count = integrate_awake_blocks(model);
            for (int64_t k = 0; k < firing_count; ++k) emit(firings[k]);
            for (; next_input < trial.inputs && trial.input_steps[next_input] <= step; ++next_input)
                enqueue(network.cells + trial.input_cells[next_input]);
            List<int32_t>& due = queue[step & slot_mask];
            for (int64_t k = 0; k < due.size; ++k) deliver<0>(model, network.bundles[due.items[k]]);
            due.size = 0;
            for (int64_t k = 0; k < firing_count; ++k)
                model.reset(blocks[firings[k].block], step, lanes_of(firings[k].lanes));

            if (network.rest && step % STEPS_BETWEEN_SLEEPS == 0) put_resting_blocks_to_sleep();
        }
    }

    // Not inlined, because clang would then keep the model's constants on the stack.
    __attribute__((noinline)) int64_t integrate_awake_blocks(const Model& __restrict model) {
        // Local copies, because the compiler must assume that a store could change the members.
        Block* const all = blocks;
        const float* const noise = normals;
        const int64_t stride = normals_stride, count = awake_count;
        const double now = step;
        Firing* firing = firings;
        const auto integrate = [&](int64_t index) __attribute__((always_inline)) {
            return model.integrate(all[index], now, noise + index * LANES, stride);
        };
        const auto note = [&](int64_t index, Mask fired) __attribute__((always_inline)) {
            const unsigned lanes = lane_bits(fired);
            if (__builtin_expect(lanes, 0)) *firing++ = {(int32_t)index, lanes};
        };
        // For the simplest cells, reading the list of awake blocks takes a fifth of the time.
        if (count == block_count) {
            for (int64_t index = 0; index < count; ++index) note(index, integrate(index));
            return firing - firings;
        }
        // One test for spikes in two blocks saves up to 15% here, but slows the loop above.
        const int32_t* at = awake;
        if (count % 2) {
            note(*at, integrate(*at));
            ++at;
        }
        for (const int32_t* const end = awake + count; at < end; at += 2) {
            const Mask first = integrate(at[0]), second = integrate(at[1]);
            if (__builtin_expect(!lane_bits(first | second), 1)) continue;
            note(at[0], first);
            note(at[1], second);
        }
        return firing - firings;
    }

    void emit(Firing firing) {
        for (unsigned lanes = firing.lanes; lanes; lanes &= lanes - 1) {
            const int32_t cell = firing.block * LANES + __builtin_ctz(lanes);
            if (cell >= network.cells) return;  // padding
            if (network.death_steps && step >= network.death_steps[cell]) continue;
            spike_cells.push(cell);
            spike_steps.push(step);
            enqueue(cell);
        }
    }

    void enqueue(int64_t source) {
        for (int32_t k = network.first_bundle[source]; k < network.first_bundle[source + 1]; ++k)
            queue[(step + network.bundles[k].delay) & slot_mask].push(k);
    }

    template <int TABLE>
    INLINE void deliver(const Model& model, Bundle bundle) {
        if constexpr (TABLE < TABLES) {
            if (bundle.table != TABLE) return deliver<TABLE + 1>(model, bundle);
            const int32_t* const targets = network.tables[TABLE].targets;
            double* const rows = values[TABLE];
            const double t = step * model.b_dt;
            for (int64_t synapse = bundle.begin; synapse < bundle.end; ++synapse) {
                const uint32_t cell = targets[synapse], index = cell / LANES;
                if (__builtin_expect(asleep_since[index], 0)) wake(index);
                model.on_spike<TABLE>(rows, synapse, blocks[index], cell % LANES, t, random);
            }
        }
    }

    // A shunt at the resting potential does nothing to a resting cell, so its block may sleep and
    // make up for the decay later. The rate depends on the method, so the update itself gives it.
    __attribute__((noinline)) void measure_decay(const Model model) {
        Block block;
        for (int k = 0; k < VARIABLES; ++k)
            block.variable[k] = wide(network.rest[k].keeps_decaying ? 1 : network.rest[k].value);
        model.integrate(block, 0, normals, 0);
        for (int k = 0; k < VARIABLES; ++k) decay[k] = block.variable[k][0];
    }

    double missed_decay(int64_t index, int variable, int64_t steps_done) const {
        if (!asleep_since[index] || !network.rest[variable].keeps_decaying) return 1;
        return f_pow(decay[variable], (double)(steps_done - asleep_since[index]));
    }

    void put_resting_blocks_to_sleep() {
        int64_t kept = 0;
        for (int64_t position = 0; position < awake_count; ++position) {
            const int32_t index = awake[position];
            Vec* const variable = blocks[index].variable;
            Mask resting = ~Mask{};
            for (int k = 0; k < VARIABLES; ++k)
                resting &= f_abs(variable[k] - network.rest[k].value) <= network.rest[k].tolerance;
            if (lane_bits(~resting)) {
                awake[kept++] = index;
                continue;
            }
            for (int k = 0; k < VARIABLES; ++k)
                if (network.rest[k].tolerance < __builtin_inf())
                    variable[k] = wide(network.rest[k].value);
            asleep_since[index] = step + 1;
        }
        awake_count = kept;
    }

    __attribute__((noinline)) void wake(int64_t index) {
        for (int k = 0; k < VARIABLES; ++k)
            blocks[index].variable[k] *= missed_decay(index, k, step + 1);
        asleep_since[index] = 0;
        some_woke = true;
    }

    // In order, so that the spikes of one step come out sorted by cell.
    void list_awake_blocks() {
        int64_t count = 0;
        for (int32_t index = 0; index < block_count; ++index) {
            awake[count] = index;
            count += !asleep_since[index];
        }
        awake_count = count;
        some_woke = false;
    }

    __attribute__((noinline)) double sample(int64_t k) const {
        const int64_t cell = trial.recorded[2 * k], variable = trial.recorded[2 * k + 1];
        const double stored = blocks[cell / LANES].variable[variable][cell % LANES];
        return stored * missed_decay(cell / LANES, variable, step);
    }

    bool has_diverged() const {
        Mask finite = ~Mask{};
        for (int64_t index = 0; index < block_count; ++index)
            for (const Vec& x : blocks[index].variable) finite &= f_abs(x) < __builtin_inf();
        return lane_bits(~finite);
    }
};

// The two that can run out of memory then return null or false.
extern "C" {

int lanes() { return LANES; }

Simulation* start(const Network* network, const Trial* trial) {
    Simulation* simulation = nullptr;
    try {
        simulation = allocate<Simulation>(1);
        simulation->network = *network;
        simulation->trial = *trial;
        simulation->start();
        return simulation;
    } catch (int) {
        if (simulation) simulation->finish();
        return nullptr;
    }
}

bool advance(Simulation* simulation, int64_t until, double* samples, Chunk* chunk) {
    try {
        simulation->advance(until, samples);
    } catch (int) {
        return false;
    }
    *chunk = {simulation->spike_cells.items, simulation->spike_steps.items,
              simulation->spike_cells.size, simulation->step, simulation->has_diverged()};
    return true;
}

void finish(Simulation* simulation) { simulation->finish(); }
}
