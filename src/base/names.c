/* Comparing names without case, and finding the one that a user probably meant. */
#include "base/cpu.h"
#include "base/map.h"
#include "base/text.h"

#include <utf8proc.h>

enum { COMPARED_CHARACTERS = 128 }; /* edit distances look no further */

static int32_t next_folded_beyond_ascii(const char **name) {
    int32_t stray = -(int32_t)(uint8_t)(*name)[0];
    int32_t code = 0;
    *name += decode_character(*name, strnlen(*name, 4), &code);
    return code < 0 ? stray : utf8proc_tolower(code);
}

/* The next character in lower case, or 0 at the end, which it moves past too. */
ALWAYS_INLINE int32_t next_folded(const char **name) {
    uint8_t byte = (uint8_t)(*name)[0];
    if (UNLIKELY(byte >= 0x80)) {
        const char *rest = *name; /* so that the caller's pointer can stay in a register */
        int32_t code = next_folded_beyond_ascii(&rest);
        *name = rest;
        return code;
    }
    ++*name;
    return (uint8_t)(byte - 'A') < 26 ? byte + ('a' - 'A') : byte;
}

bool names_equal(const char *a, const char *b) {
    for (;;) {
        int32_t code = next_folded(&a);
        if (code != next_folded(&b)) {
            return false;
        }
        if (!code) {
            return true;
        }
    }
}

uint64_t name_hash(const char *name) {
    uint64_t hash = 0;
    for (int32_t code = next_folded(&name); code; code = next_folded(&name)) {
        hash = hash * 1099511628211U + (uint64_t)code;
    }
    return hash_mix(0, hash);
}

static size_t fold(const char *name, int32_t codes[COMPARED_CHARACTERS]) {
    size_t count = 0;
    while (count < COMPARED_CHARACTERS && *name) {
        codes[count++] = next_folded(&name);
    }
    return count;
}

size_t edit_distance(const char *a, const char *b) {
    int32_t left[COMPARED_CHARACTERS];
    int32_t right[COMPARED_CHARACTERS];
    size_t left_count = fold(a, left);
    size_t right_count = fold(b, right);
    size_t rows[3][COMPARED_CHARACTERS + 1] = {{}};
    for (size_t i = 0; i <= left_count; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= right_count; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] =
                MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + (left[i - 1] != right[j - 1]));
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
                row[j] = MIN(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return rows[left_count % 3][right_count];
}

StringList nearest_names(Context *cx, const char *name, StringList candidates, size_t most) {
    most = MIN(most, candidates.count);
    StringList nearest = {NEW_ARRAY(cx, const char *, most + 1), 0};
    size_t *distances = NEW_ARRAY(cx, size_t, most + 1);
    for (size_t i = 0; i < candidates.count; i++) {
        size_t distance = edit_distance(name, candidates.items[i]);
        size_t at = nearest.count;
        for (; at > 0 && distances[at - 1] > distance; at--) {
            nearest.items[at] = nearest.items[at - 1];
            distances[at] = distances[at - 1];
        }
        nearest.items[at] = candidates.items[i];
        distances[at] = distance;
        nearest.count = MIN(nearest.count + 1, most);
    }
    return nearest;
}

const char *near_miss(Context *cx, const char *name, StringList candidates) {
    StringList nearest = nearest_names(cx, name, candidates, 1);
    bool close = nearest.count && edit_distance(name, nearest.items[0]) <= (strlen(name) + 1) / 3;
    return close ? nearest.items[0] : nullptr;
}

int string_order(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
