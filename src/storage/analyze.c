/* ANALYZE TABLE: statistics on a column from all its rows. */
#include "base/pool.h"
#include "storage/sample.h"

#include <math.h>

enum {
    MOST_COMMON_VALUES = 100,
    MOST_BUCKETS = 100,
    REGISTER_BITS = 14, /* the error of a distinct count is about 1.04 / sqrt(2 ^ 14), or 0.8% */
    REGISTERS = 1 << REGISTER_BITS,
};

/* One thread's view of a column. The registers are a HyperLogLog sketch. */
typedef struct Tally {
    int64_t rows, nulls;
    Value min, max;
    uint8_t registers[REGISTERS];
} Tally;

typedef struct Counting {
    Scan *scan;
    size_t width;
    Tally *tallies; /* `width` for each thread in turn */
} Counting;

static void tally_rows(Context *cx, Tally *tally, const Vector *column, Selection rows) {
    Type type = column->type;
    Value min = value_null();
    Value max = value_null();
    for (size_t i = 0; i < rows.count; i++) {
        Value value = vector_get(column, selected_row(rows, i));
        tally->nulls += value.is_null;
        if (!value.is_null) {
            uint64_t hash = hash_mix(value_hash(type, value), 0);
            uint8_t *most = &tally->registers[hash % REGISTERS];
            *most = MAX(*most, (uint8_t)(__builtin_clzll(hash | 1) + 1));
            widen_range(type, &min, &max, value, value);
        }
    }
    tally->rows += (int64_t)rows.count;
    if (!min.is_null && (tally->min.is_null || value_compare(type, min, tally->min) < 0 ||
                         value_compare(type, max, tally->max) > 0)) {
        widen_range(type, &tally->min, &tally->max, value_copy(cx, cx->arena, type, min),
                    value_copy(cx, cx->arena, type, max));
    }
}

static void tally_morsel(Context *cx, void *argument, size_t morsel) {
    const Counting *counting = argument;
    Tally *tallies = counting->tallies + (size_t)cx->worker * counting->width;
    ScanCursor *cursor = scan_seek_own(cx, counting->scan, morsel);
    for (const Batch *batch = nullptr; (batch = scan_next(cx, cursor));) {
        for (size_t c = 0; c < counting->width; c++) {
            tally_rows(cx, &tallies[c], &batch->columns[c], batch->selection);
        }
    }
}

static double sketch_estimate(const uint8_t *registers) {
    double sum = 0;
    double empty = 0;
    for (size_t i = 0; i < REGISTERS; i++) {
        sum += ldexp(1, -registers[i]);
        empty += registers[i] == 0;
    }
    double estimate = 0.7213 * REGISTERS * REGISTERS / sum;
    return estimate < 3 * REGISTERS && empty > 0 ? REGISTERS * log(REGISTERS / empty) : estimate;
}

static void tally_add(Type type, Tally *all, const Tally *one) {
    all->rows += one->rows;
    all->nulls += one->nulls;
    if (!one->min.is_null) {
        widen_range(type, &all->min, &all->max, one->min, one->max);
    }
    for (size_t i = 0; i < REGISTERS; i++) {
        all->registers[i] = MAX(all->registers[i], one->registers[i]);
    }
}

static Tally *tally_columns(Context *cx, const Table *table, IntList ordinals) {
    size_t width = ordinals.count;
    size_t count = (size_t)pool_threads(cx) * width;
    Tally *tallies = NEW_ARRAY(cx, Tally, count);
    for (size_t t = 0; t < count; t++) {
        tallies[t].min = tallies[t].max = value_null();
    }
    Counting counting = {scan_columns(cx, table, ordinals), width, tallies};
    pool_run(cx, scan_morsel_count(counting.scan), tally_morsel, &counting);
    for (size_t t = width; t < count; t++) {
        tally_add(table->columns[ordinals.items[t % width]].type, &tallies[t % width], &tallies[t]);
    }
    return tallies;
}

/* A value is common if it stands out from the average by more than chance would give. Where few
 * are distinct, all are listed. `values` are sorted. Returns how many are distinct. */
static size_t find_common_values(Context *cx, ColumnStatistics *statistics, Type type,
                                 const Value *values, size_t count) {
    double average = (double)count / fmax(statistics->distinct, 1);
    double least = statistics->distinct <= MOST_COMMON_VALUES ? 0 : average + 4 * sqrt(average) + 2;
    CommonValue *common = NEW_ARRAY(cx, CommonValue, MOST_COMMON_VALUES + 1);
    size_t distinct = 0;
    size_t found = 0;
    for (size_t start = 0, end = 0; start < count; start = end, distinct++) {
        while (end < count && value_compare(type, values[start], values[end]) == 0) {
            end++;
        }
        if ((double)(end - start) > least) {
            double share = (1 - statistics->null_share) * (double)(end - start) / (double)count;
            size_t place = found;
            for (; place > 0 && common[place - 1].share < share; place--) {
                common[place] = common[place - 1];
            }
            common[place] = (CommonValue){values[start], share};
            found = MIN(found + 1, (size_t)MOST_COMMON_VALUES);
        }
    }
    for (size_t i = 0; i < found; i++) {
        common[i].value = value_copy(cx, cx->arena, type, common[i].value);
    }
    statistics->common = common;
    statistics->common_count = found;
    return distinct;
}

static void make_histogram(Context *cx, ColumnStatistics *statistics, Type type,
                           const Value *values, size_t count) {
    size_t buckets = MIN(count, (size_t)MOST_BUCKETS);
    Value *limits = NEW_ARRAY(cx, Value, buckets + 1);
    limits[0] = statistics->min;
    limits[buckets] = statistics->max;
    for (size_t i = 1; i < buckets; i++) {
        limits[i] = value_copy(cx, cx->arena, type, values[i * count / buckets]);
    }
    statistics->limits = limits;
    statistics->bucket_count = buckets;
}

/* `values` are the column's in a sample. */
static void analyze_column(Context *cx, const Table *table, size_t ordinal, const Tally *tally,
                           Value *values, size_t count) {
    Type type = table->columns[ordinal].type;
    Gathered *gathered = column_gathered(cx, table, ordinal);
    sort_values(type, values, count);
    for (; count > 0 && values->is_null; count--) {
        values++;
    }

    Arena *outer = use_arena(cx, &table->storage->statistics->arena);
    double present = (double)(tally->rows - tally->nulls);
    ColumnStatistics statistics = {
        .analyzed = true,
        .null_share = (double)tally->nulls / fmax((double)tally->rows, 1),
        .distinct = table->columns[ordinal].unique
                        ? present
                        : fmin(round(sketch_estimate(tally->registers)), present),
        .width = gathered->statistics.width,
        .min = value_copy(cx, cx->arena, type, tally->min),
        .max = value_copy(cx, cx->arena, type, tally->max)};
    double seen = (double)find_common_values(cx, &statistics, type, values, count);
    statistics.distinct = (double)count == present ? seen : fmax(statistics.distinct, seen);
    make_histogram(cx, &statistics, type, values, count);
    gathered->statistics = statistics;
    cx->arena = outer;
}

static IntList columns_to_analyze(Context *cx, const Table *table, StringList names) {
    ARRAY(int64_t) ordinals = {};
    for (size_t i = 0; i < names.count; i++) {
        PUSH(cx, ordinals, (int64_t)table_ordinal(cx, table, names.items[i]));
    }
    for (size_t i = 0; !names.count && i < table->column_count; i++) {
        if (table->columns[i].type.kind != TYPE_UNSUPPORTED) {
            PUSH(cx, ordinals, (int64_t)i);
        }
    }
    return (IntList){ordinals.items, ordinals.count};
}

void table_analyze(Context *cx, const Table *table, StringList columns) {
    FileList files = open_slice(cx, &(TableSlice){.table = table});
    const Sample *sample = sample_choose(cx, files, SAMPLE_ROWS, INT64_MAX);
    IntList all = columns_to_analyze(cx, table, columns);
    size_t step = columns_a_scan(cx, table);
    Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
    for (size_t first = 0; first < all.count; first += step) {
        IntList ordinals = {all.items + first, MIN(step, all.count - first)};
        const Tally *tallies = tally_columns(cx, table, ordinals);
        Value *values = sample_read(cx, table, sample, ordinals);
        for (size_t c = 0; c < ordinals.count; c++) {
            analyze_column(cx, table, (size_t)ordinals.items[c], &tallies[c],
                           values + c * sample->count, sample->count);
        }
        arena_free(cx->arena);
    }
    cx->arena = outer;
}
