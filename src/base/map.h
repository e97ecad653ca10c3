/* A hash map from 64-bit keys (ids, addresses, hashes) to pointers, in the context's arena. */
#ifndef PLANLAB_BASE_MAP_H
#define PLANLAB_BASE_MAP_H

#include "base/context.h"

/* A zeroed Map is empty. Values are never NULL. */
typedef struct Map {
    struct MapEntry {
        uint64_t key;
        void *value;
    } *entries;
    size_t count, capacity;
} Map;

void *map_get(const Map *map, uint64_t key); /* NULL if absent */
void map_put(Context *cx, Map *map, uint64_t key, void *value);

/* Folds `value` into `hash`; every bit of the result depends on both. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    unsigned __int128 product =
        (unsigned __int128)((hash * 31) ^ value ^ 0x2545F4914F6CDD1DULL) * 0x9E3779B97F4A7C15ULL;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#endif
