// The last rounds of a sumcheck of a product, with their transcript, as in binius_py/core/tails.py.
//
// a and b are shaped (rows, inner). *Pass* p binds variable p - 1 and sums round p, and a thread
// owns one column of a pair of bound rows at a time. A launch of many blocks makes one pass, and
// the last block to finish draws the challenge. A launch of one block makes all that are left.
#include "commit/blake3.cuh"
#include "runtime/sums.cuh"
#include "runtime/tensor.cuh"

constexpr u32 THREADS = 512;

struct Transcript {
    Digest state;
    F challenge;
};

struct Job {
    const F *a, *b;
    Transcript* between;  // from launch to launch; followed by room for the first two binds
    F* out;               // the last row of a, and of b
    F* answer;            // the state, the challenges, and the bytes that were sent
    u32 rows, log_inner, rounds, weighted, bits;
    Digest state;
    Point t;  // the inner variables' and then the rows'
    F masks[MAX_VARIABLES][2];

    INLINE u32 rows_after(u32 binds) const { return (u64(rows - 1) >> binds) + 1; }
    INLINE u32 size_after(u32 binds) const { return rows_after(binds) << log_inner; }

    // a after one bind or more, followed by b. Binds take turns between two places.
    INLINE F* bound(u32 binds) const {
        F* const room = reinterpret_cast<F*>(between + 1);
        return binds == rounds ? out : room + (binds % 2 ? 0 : 2 * size_after(1));
    }

    INLINE F weight(u32 pass, u32 item) const {
        const F of_pair = monomial(t.at + log_inner + pass + 1, item >> log_inner);
        return log_inner ? of_pair * monomial(t.at, item % (1 << log_inner)) : of_pair;
    }
};

struct Message {
    F at_one, leading;
};

// A factor's elements in the columns of rows 2i and 2i + 1, after this pass's bind.
INLINE void read_pair(const Job& job, u32 pass, u32 side, u32 item, F challenge, F (&pair)[2]) {
    const u32 inner = 1 << job.log_inner, column = item % inner;
    const u32 before = job.size_after(pass - (pass > 0)), after = job.size_after(pass);
    const F* const source = pass > 1 ? job.bound(pass - 1) + side * before : side ? job.b : job.a;
    const auto read = [&](u32 i) { return i < before ? source[i] : F{}; };
#pragma unroll
    for (u32 k = 0; k < 2; k++) {
        const u32 row_start = 2 * (item - column) + k * inner;
        const F low = read((row_start << (pass > 0)) + column);
        pair[k] = pass ? mul_add(low ^ read(2 * row_start + inner + column), challenge, low) : low;
    }
}

INLINE void write_pair(const Job& job, u32 pass, u32 side, u32 item, const F (&pair)[2]) {
    const u32 inner = 1 << job.log_inner, size = job.size_after(pass);
    F* const target = job.bound(pass) + side * size;
    const u32 low = 2 * item - item % inner;
    target[low] = pair[0];
    if (low + inner < size) target[low + inner] = pair[1];
}

// The thread's share of the round. The threads are a power of two, so an item's weight is the
// product of its step's and its thread's.
INLINE Message run_pass(const Job& job, u32 pass, F challenge) {
    const u32 items = job.size_after(pass + 1), own = thread_index();
    if (own >= items) return {};
    Wide at_one = {}, leading = {};
    for (u32 step = 0; step + own < items; step += thread_count()) {
        F a[2], b[2];
        read_pair(job, pass, 0, step + own, challenge, a);
        read_pair(job, pass, 1, step + own, challenge, b);
        if (pass) write_pair(job, pass, 0, step + own, a), write_pair(job, pass, 1, step + own, b);
        if (job.weighted && step) {
            const F weight = job.weight(pass, step);
            a[0] = a[0] * weight, a[1] = a[1] * weight;
        }
        at_one = mul_add(a[1], b[1], at_one);
        leading = mul_add(a[0] ^ a[1], b[0] ^ b[1], leading);
    }
    if (!job.weighted) return {reduce(at_one), reduce(leading)};
    const F weight = job.weight(pass, own);
    return {reduce(at_one) * weight, reduce(leading) * weight};
}

// The whole block calls this, with the seed in its first thread.
INLINE u64 least_nonce(Digest seed_of_first, u32 bits) {
    __shared__ Digest seed;
    __shared__ u32 least;
    if (threadIdx.x == 0) seed = seed_of_first, least = ~0u;
    __syncthreads();
    for (u32 first = 0;; first += THREADS) {
        const u32 nonce = first + threadIdx.x;
        if (nonce_works(seed, nonce, (1 << bits) - 1)) atomicMin(&least, nonce);
        __syncthreads();
        if (least < first + THREADS) return least;
    }
}

// The whole block calls this. Its first thread sends a round's message and moves the transcript on.
INLINE void send(const Job& job, u32 round, const Message& message, Transcript& transcript) {
    const u32 words = job.bits ? 5 : 4;
    u64* const sent = reinterpret_cast<u64*>(job.answer + 2 + job.rounds) + round * words;
    Block output = {};
    if (threadIdx.x == 0) {
        Block block = {};
        block.elements[0] = message.at_one ^ job.masks[round][0];
        block.elements[1] = message.leading ^ job.masks[round][1];
#pragma unroll
        for (u32 k = 0; k < 2; k++) {
            sent[2 * k] = block.elements[k].lo, sent[2 * k + 1] = block.elements[k].hi;
        }
        output = compress(transcript.state, block, 0, sizeof(Message), ONLY_BLOCK | KEYED_HASH);
    }
    const u64 nonce = job.bits ? least_nonce(output.halves[1], job.bits) : 0;
    if (threadIdx.x) return;
    if (job.bits) {
        Block block = {};
        sent[4] = block.elements[0].lo = nonce;
        output = compress(output.halves[0], block, 0, sizeof(nonce), ONLY_BLOCK | KEYED_HASH);
    }
    *job.between = transcript = {output.halves[0], output.elements[2]};
    job.answer[2 + round] = output.elements[2];
    if (round == job.rounds - 1) *reinterpret_cast<Digest*>(job.answer) = output.halves[0];
}

KERNEL __launch_bounds__(THREADS)
    run_rounds(Sums* sums, u32 pass, const __grid_constant__ Job job) {
    __shared__ Transcript transcript;
    __shared__ Message of_warps[THREADS / WARP], total;
    if (threadIdx.x == 0) transcript = pass ? *job.between : Transcript{job.state};
    for (;; pass++) {
        __syncthreads();
        const Message own = run_pass(job, pass, transcript.challenge);
        if (pass == job.rounds) return;
        const Message of_warp = {warp_sum(own.at_one), warp_sum(own.leading)};
        if (threadIdx.x % WARP == 0) of_warps[threadIdx.x / WARP] = of_warp;
        __syncthreads();
        if (threadIdx.x < WARP) {
            const Message part = threadIdx.x < THREADS / WARP ? of_warps[threadIdx.x] : Message{};
            const Message of_block = {warp_sum(part.at_one), warp_sum(part.leading)};
            if (threadIdx.x == 0) total = of_block;
        }
        if (gridDim.x > 1) {
            if (threadIdx.x == 0) {
                atomic_add(sums->at, total.at_one), atomic_add(sums->at + 1, total.leading);
            }
            if (!deliver(sums, 2, reinterpret_cast<F*>(&total))) return;
        }
        send(job, pass, total, transcript);
        if (gridDim.x > 1) return;
    }
}
