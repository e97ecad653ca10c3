/* The inner loops over packed bits, which count from the lowest bit of the first byte. They work
 * in whole vectors: each may read and write up to ARENA_SLACK bytes past what it is given. */
#ifndef PLANLAB_STORAGE_PARQUET_BITS_H
#define PLANLAB_STORAGE_PARQUET_BITS_H

#include "storage/parquet/bytes.h"

/* The number of `width` bits, at most 64, that starts at bit `at`. */
ALWAYS_INLINE uint64_t bits_get(const uint8_t *bits, size_t at, unsigned width) {
    uint64_t number = word_at(bits + at / 8) >> at % 8;
    if (width > 56) {
        number |= (uint64_t)bits[at / 8 + 8] << 1 << (63 - at % 8);
    }
    return width == 64 ? number : number & ((1ULL << width) - 1);
}

/* `count` numbers of `width` bits, at most 32, from bit `at` on. */
void bits_unpack(const uint8_t *bits, size_t at, unsigned width, size_t count, uint32_t *into);

/* How many of `count` bits from `at` on are set. */
size_t bits_count(const uint8_t *bits, size_t at, size_t count);

/* A byte for each of `count` bits from `at` on: 0 or 1, or the other way round if `flip`. */
void bits_to_bytes(const uint8_t *bits, size_t at, size_t count, bool flip, uint8_t *into);

/* Both write `count` bits from `at` on, and keep those before it. */
void bits_append(uint8_t *bits, size_t at, const uint8_t *from, size_t count);
void bits_fill(uint8_t *bits, size_t at, bool value, size_t count);

/* Gives each of `count` rows whose bit in `present` is set the next of the `dense` values, which
 * have `size` bytes each. The other rows get zeros, and a 1 in `nulls`. */
void bits_spread(const uint8_t *present, size_t at, size_t count, const void *dense, size_t size,
                 void *values, uint8_t *nulls);

#endif
