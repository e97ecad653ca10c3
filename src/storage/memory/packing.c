/* Integers stored as distances from their minimum, in as few bytes as those need. */
#include "base/cpu.h"
#include "storage/memory/segment.h"

ALWAYS_INLINE uint64_t item_at(const void *items, size_t width, size_t i) {
    switch (width) {
    case 1:
        return ((const uint8_t *)items)[i];
    case 2:
        return ((const uint16_t *)items)[i];
    case 4:
        return ((const uint32_t *)items)[i];
    default:
        return ((const uint64_t *)items)[i];
    }
}

ALWAYS_INLINE void set_item(void *items, size_t width, size_t i, uint64_t value) {
    switch (width) {
    case 1:
        ((uint8_t *)items)[i] = (uint8_t)value;
        break;
    case 2:
        ((uint16_t *)items)[i] = (uint16_t)value;
        break;
    case 4:
        ((uint32_t *)items)[i] = (uint32_t)value;
        break;
    default:
        ((uint64_t *)items)[i] = value;
    }
}

/* Runs the statement with `constant` equal to `width`, so that the loops in it are specialized. */
#define WITH_WIDTH(constant, width, statement)                                                     \
    if ((width) == 1) {                                                                            \
        const size_t(constant) = 1;                                                                \
        statement;                                                                                 \
    } else if ((width) == 2) {                                                                     \
        const size_t(constant) = 2;                                                                \
        statement;                                                                                 \
    } else if ((width) == 4) {                                                                     \
        const size_t(constant) = 4;                                                                \
        statement;                                                                                 \
    } else {                                                                                       \
        const size_t(constant) = 8;                                                                \
        statement;                                                                                 \
    }

ALWAYS_INLINE void convert(const void *restrict in, size_t from, uint64_t base, Selection rows,
                           void *restrict out, size_t to) {
    /* A vector loop over all rows beats picking one in eight. */
    size_t end = rows.rows ? (size_t)rows.rows[rows.count - 1] + 1 : rows.count;
    if (rows.rows && rows.count * 8 < end) {
        for (size_t i = 0; i < rows.count; i++) {
            set_item(out, to, rows.rows[i], item_at(in, from, rows.rows[i]) + base);
        }
        return;
    }
    for (size_t i = 0; i < end; i++) {
        set_item(out, to, i, item_at(in, from, i) + base);
    }
}

VECTORIZED static void convert_any(const void *in, size_t from, uint64_t base, Selection rows,
                                   void *out, size_t to) {
    WITH_WIDTH(FROM, from, WITH_WIDTH(TO, to, convert(in, FROM, base, rows, out, TO)))
}

typedef struct Survey {
    int64_t min, max;
    size_t falls, repeats;
} Survey;

VECTORIZED static Survey survey(const int64_t *values, size_t count) {
    Survey found = {values[0], values[0], 0, 0};
    for (size_t i = 1; i < count; i++) {
        found.min = MIN(found.min, values[i]);
        found.max = MAX(found.max, values[i]);
        found.falls += values[i] < values[i - 1];
        found.repeats += values[i] == values[i - 1];
    }
    return found;
}

/* The latest block is left behind when an allocation doesn't fit. */
void *slab_allocate(Context *cx, Slab *slab, size_t size) {
    enum { LINE = 64, LARGEST_BLOCK = (8 << 20) - 4096 };
    size = (size + LINE - 1) / LINE * LINE;
    if (size > slab->room) {
        slab->room = MAX(size, MIN(slab->total, (size_t)LARGEST_BLOCK));
        slab->total += slab->room;
        char *block = arena_allocate(cx, slab->arena, slab->room + LINE);
        slab->next = block + -(uintptr_t)block % LINE;
    }
    slab->room -= size;
    slab->next += size;
    return slab->next - size;
}

void pack_integers(Context *cx, Slab *slab, ChunkColumn *column, Type type, Layout layout,
                   int64_t *values, const uint8_t *nulls, size_t count) {
    const uint8_t *present = nulls ? memchr(nulls, 0, count) : nullptr;
    int64_t filler = present ? values[present - nulls] : 0;
    for (size_t i = 0; nulls && i < count; i++) {
        values[i] = nulls[i] ? filler : values[i];
    }
    Survey found = survey(values, count);
    bool all_null = nulls && !present;
    column->min = all_null ? value_null() : integer_as_value(type, found.min);
    column->max = all_null ? value_null() : integer_as_value(type, found.max);
    column->ascending = !nulls && !found.falls;
    column->distinct = column->ascending && !found.repeats;

    uint64_t span = (uint64_t)found.max - (uint64_t)found.min;
    column->width = 1;
    while (column->width < 8 && span >> (8 * column->width)) {
        column->width *= 2;
    }
    column->layout = (uint8_t)layout;
    column->base = column->width < layout_size(layout) ? found.min : 0;
    column->data = slab_allocate(cx, slab, count * column->width);
    convert_any(values, 8, -(uint64_t)column->base, (Selection){nullptr, count}, column->data,
                column->width);
}

void unpack_integers(const ChunkColumn *column, size_t first, Selection rows, void *out) {
    convert_any((const char *)column->data + first * column->width, column->width,
                (uint64_t)column->base, rows, out, layout_size(column->layout));
}

int64_t unpack_integer(const ChunkColumn *column, size_t row) {
    int unused = 64 - (8 << (column->layout - LAYOUT_INT8));
    uint64_t bits = item_at(column->data, column->width, row) + (uint64_t)column->base;
    return (int64_t)(bits << unused) >> unused;
}
