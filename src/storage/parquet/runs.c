/* Decoding runs of repeated or packed numbers. */
#include "storage/parquet/runs.h"

#include "storage/parquet/bits.h"

ALWAYS_INLINE bool next_run(Runs *runs) {
    uint64_t head = 0;
    Bytes body;
    if (!bytes_take_varint(&runs->input, &head) || head > UINT32_MAX) {
        return false;
    }
    if (head & 1 && runs->width > 0) {
        size_t size = (head >> 1) * runs->width;
        runs->left = (head >> 1) * 8;
        if (UNLIKELY(size > runs->input.size)) { /* some writers don't pad the last group */
            size = runs->input.size;
            runs->left = size * 8 / runs->width;
        }
        runs->packed = runs->input.data;
        runs->at = 0;
        return bytes_take(&runs->input, size, &body);
    }
    runs->left = head & 1 ? (head >> 1) * 8 : head >> 1;
    runs->packed = nullptr;
    runs->repeated = (uint32_t)bits_get(runs->input.data, 0, (runs->width + 7) / 8 * 8);
    return bytes_take(&runs->input, (runs->width + 7) / 8, &body);
}

ALWAYS_INLINE bool advance(Runs *shared, size_t count, uint32_t *into) {
    Runs runs = *shared;
    for (size_t done = 0, step = 0; done < count; done += step) {
        if (runs.left == 0 && !next_run(&runs)) {
            return false;
        }
        step = MIN(runs.left, count - done);
        if (into && runs.packed) {
            bits_unpack(runs.packed, runs.at, runs.width, step, into + done);
        } else if (into) {
            typedef uint32_t Eight __attribute__((vector_size(32), aligned(4)));
            Eight eight = (Eight){} + runs.repeated;
            for (size_t i = 0; i < step; i += 16) {
                *(Eight *)(into + done + i) = eight;
                *(Eight *)(into + done + i + 8) = eight;
            }
        }
        runs.at += step * runs.width;
        runs.left -= step;
    }
    *shared = runs;
    return true;
}

VECTORIZED bool runs_read(Runs *runs, size_t count, uint32_t largest, uint32_t *into) {
    if (!into || !advance(runs, count, into)) {
        return false;
    }
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        highest = MAX(highest, into[i]);
    }
    return highest <= largest;
}

bool runs_skip(Runs *runs, size_t count) { return advance(runs, count, nullptr); }

VECTORIZED bool runs_pick(Runs *shared, size_t count, Selection picked, uint32_t largest,
                          uint32_t *into) {
    Runs runs = *shared;
    uint64_t mask = (UINT64_C(1) << runs.width) - 1;
    uint32_t highest = 0;
    for (size_t done = 0, step = 0, i = 0; done < count; done += step) {
        if (runs.left == 0 && !next_run(&runs)) {
            return false;
        }
        step = MIN(runs.left, count - done);
        for (; i < picked.count && picked.rows[i] < done + step; i++) {
            size_t at = runs.at + (picked.rows[i] - done) * runs.width;
            into[i] =
                runs.packed ? (uint32_t)(bits_get(runs.packed, at, 32) & mask) : runs.repeated;
            highest = MAX(highest, into[i]);
        }
        runs.at += step * runs.width;
        runs.left -= step;
    }
    *shared = runs;
    return highest <= largest;
}

bool runs_read_bytes(Runs *runs, size_t count, uint8_t largest, uint8_t *into) {
    enum { BLOCK = 512 };
    uint32_t numbers[BLOCK + ARENA_SLACK / sizeof(uint32_t)];
    for (size_t done = 0; done < count; done += BLOCK) {
        size_t step = MIN((size_t)BLOCK, count - done);
        if (!runs_read(runs, step, largest, numbers)) {
            return false;
        }
        for (size_t i = 0; i < step; i++) {
            into[done + i] = (uint8_t)numbers[i];
        }
    }
    return true;
}

bool runs_are_ones(Bytes input, size_t count) {
    Runs runs = {.input = input, .width = 1};
    return next_run(&runs) && !runs.packed && runs.repeated == 1 && runs.left >= count;
}

bool runs_to_bitmap(Bytes input, size_t count, uint8_t *bitmap) {
    Runs runs = {.input = input, .width = 1};
    for (size_t done = 0; done < count; done += runs.left) {
        if (!next_run(&runs) || runs.repeated > 1) {
            return false;
        }
        size_t step = MIN(runs.left, count - done);
        if (runs.packed) {
            bits_append(bitmap, done, runs.packed, step);
        } else {
            bits_fill(bitmap, done, runs.repeated, step);
        }
    }
    return true;
}
