/* Hashes whose inner step is one call of the machine. Under Linux, it is computed instead. */
#pragma once
#include <stddef.h>
#include <stdint.h>

void binius_sha256(const void *message, size_t length, uint8_t digest[32]);
void binius_keccak256(const void *message, size_t length, uint8_t digest[32]);
void binius_blake3(const void *message, size_t length, uint8_t digest[32]);

/* The block is 64 bytes of the message, at any address. */
void binius_sha256_compress(uint32_t state[8], const void *block);
void binius_keccak_f(uint64_t state[25]);

struct binius_blake3_block {
    uint32_t words[16], counter_low, counter_high, length, flags;
};
void binius_blake3_compress(uint32_t chaining[8], const struct binius_blake3_block *block);
