/* The rows are sorted once, and a Fenwick tree counts the places that are in the frame. */
#include "runtime/moving_percentile.h"

#include "runtime/aggregate.h"
#include "runtime/sort.h"

struct MovingPercentile {
    Vector column;
    size_t count;
    RowId *order, *places; /* the row at each place, and the place of each row */
    uint32_t *tree;        /* entry i counts the `i & -i` places before place i */
    size_t start, end;     /* the frame */
    size_t values;         /* in it, without NULLs */
};

MovingPercentile *moving_percentile_create(Context *cx, Vector column, size_t count) {
    MovingPercentile *moving = NEW(cx, MovingPercentile);
    *moving = (MovingPercentile){.column = column, .count = count};
    moving->order = sort_rows(cx, &(SortKey){.column = &column}, 1, count, count);
    moving->places = NEW_UNINITIALIZED(cx, RowId, count);
    for (size_t place = 0; place < count; place++) {
        moving->places[moving->order[place]] = (RowId)place;
    }
    moving->tree = NEW_ARRAY(cx, uint32_t, count + 1);
    return moving;
}

static void count_row(MovingPercentile *moving, size_t row, int change) {
    if (vector_is_null(&moving->column, row)) {
        return;
    }
    moving->values += (size_t)change;
    for (size_t i = (size_t)moving->places[row] + 1; i <= moving->count; i += i & -i) {
        moving->tree[i] += (uint32_t)change;
    }
}

/* The value that has `rank` of the frame's values before it. */
static double value_of_rank(const MovingPercentile *moving, size_t rank) {
    size_t place = 0;
    for (size_t step = (size_t)1 << (63 - __builtin_clzll(moving->count)); step > 0; step /= 2) {
        size_t passed = place + step <= moving->count ? moving->tree[place + step] : SIZE_MAX;
        bool passes = passed <= rank;
        place += passes * step;
        rank -= passes * passed;
    }
    return real_of_word(key_word(&moving->column, moving->order[place]));
}

Value moving_percentile_of(MovingPercentile *moving, size_t start, size_t end, double fraction) {
    for (; moving->end < MAX(start, end); moving->end++) {
        count_row(moving, moving->end, 1);
    }
    for (; moving->start < start; moving->start++) {
        count_row(moving, moving->start, -1);
    }
    if (start >= end || moving->values == 0) {
        return value_null();
    }
    double position = (double)(moving->values - 1) * fraction;
    size_t rank = (size_t)position;
    double below = value_of_rank(moving, rank);
    double above = position > (double)rank ? value_of_rank(moving, rank + 1) : below;
    return value_real(percentile_between(below, above, position));
}
