/* Open addressing with linear probing, at most half full. */
#include "base/map.h"

typedef struct MapEntry MapEntry;

static MapEntry *find(const Map *map, uint64_t key) {
    size_t at = (size_t)hash_mix(0, key);
    for (;; at++) {
        MapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->value || entry->key == key) {
            return entry;
        }
    }
}

void *map_get(const Map *map, uint64_t key) { return map->count ? find(map, key)->value : nullptr; }

void map_put(Context *cx, Map *map, uint64_t key, void *value) {
    if (map->count * 2 >= map->capacity) {
        Map grown = {.count = map->count, .capacity = MAX(map->capacity * 4, (size_t)16)};
        grown.entries = NEW_ARRAY(cx, MapEntry, grown.capacity);
        for (size_t i = 0; i < map->capacity; i++) {
            if (map->entries[i].value) {
                *find(&grown, map->entries[i].key) = map->entries[i];
            }
        }
        *map = grown;
    }
    MapEntry *entry = find(map, key);
    map->count += !entry->value;
    *entry = (MapEntry){key, value};
}
