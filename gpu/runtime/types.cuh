// NVRTC has no standard headers.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

#define INLINE __device__ __forceinline__
#define KERNEL extern "C" __global__ void

constexpr u32 WARP = 32;
constexpr u32 ALL_LANES = 0xffffffff;

// 64 bits wide, since arrays pass 2^32 entries.
INLINE u64 thread_index() { return u64(blockIdx.x) * blockDim.x + threadIdx.x; }
INLINE u64 thread_count() { return u64(gridDim.x) * blockDim.x; }

// Starts to bring the line at this address into the second-level cache.
INLINE void prefetch(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}
