/* Reads a number of words, of steps, and a seed. It fills a table of that many words, takes a
 * random walk that reads and changes one at each step, and writes where the walk ends. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    struct {
        uint32_t words, steps, seed;
    } job;
    if (fread(&job, sizeof job, 1, stdin) != 1) return 1;
    uint32_t *table = calloc(job.words, 4), x = job.seed;
    if (!table) return 1;
    for (uint32_t i = 0; i < job.words; i++) table[i] = x += 0x9E3779B9;
    for (uint32_t step = 0; step < job.steps; step++) {
        uint32_t *entry = &table[(uint64_t)x * job.words >> 32], seen = *entry;
        *entry = seen ^ x;
        x ^= x << 13, x ^= x >> 17, x += seen;
    }
    fwrite(&x, 4, 1, stdout);
}
