/* Statistics on a column: from metadata and a sample, or with ANALYZE from all its rows. */
#include "storage/statistics.h"

#include "base/pool.h"
#include "storage/sample.h"

#include <math.h>

enum {
    SAMPLE_ROWS = 16 * BATCH_ROWS, /* for distinct counts; one batch of them is kept */
    ROWS_READ_OF_FILES = 1 << 20,
    MOST_COMMON_VALUES = 100,
    MOST_BUCKETS = 100,
    REGISTER_BITS = 14, /* the error of a distinct count is about 1.04 / sqrt(2 ^ 14), or 0.8% */
    REGISTERS = 1 << REGISTER_BITS,
};

typedef struct Gathered {
    ColumnStatistics statistics;
    Vector sample;
} Gathered;

double table_rows(Context *cx, const Table *table) {
    FileList files = files_at_hand(cx, table->storage);
    double rows = 0;
    double bytes = 0;
    for (size_t i = 0; i < files.count; i++) {
        rows += (double)files.items[i]->rows;
        bytes += (double)files.items[i]->stamp.size;
    }
    return files.count == table->storage->file_count
               ? rows
               : round(rows * (double)table->size_in_bytes / fmax(bytes, 1));
}

static const Sample *table_sample(Context *cx, const Table *table) {
    Storage *storage = table->storage;
    if (!storage->sample) {
        FileList files = files_at_hand(cx, storage);
        Arena *outer = use_arena(cx, &storage->shared->arena);
        if (!storage->gathered) {
            storage->statistics = shared_create(cx);
            cx->arena = &storage->statistics->arena;
            storage->gathered = NEW_ARRAY(cx, Gathered *, table->column_count);
            cx->arena = &storage->shared->arena;
        }
        storage->sample = sample_choose(cx, files, SAMPLE_ROWS,
                                        table->in_memory ? INT64_MAX : ROWS_READ_OF_FILES);
        cx->arena = outer;
    }
    return storage->sample;
}

size_t table_sample_rows(Context *cx, const Table *table) {
    size_t count = table_sample(cx, table)->count;
    return MIN(count, (size_t)BATCH_ROWS);
}

/* ---- From a sample ---- */

typedef struct Census {
    double values, distinct, singles;
    double spread; /* distinct values that more than one part has */
} Census;

static Census take_census(Context *cx, Type type, const Sample *sample, const Value *values) {
    typedef struct {
        size_t count, part;
    } Seen;
    Seen *all = NEW_ARRAY(cx, Seen, sample->count);
    Map by_hash = {0};
    Census census = {0};
    for (size_t i = 0, part = 0; i < sample->count; i++) {
        while (i >= sample->starts[part + 1]) {
            part++;
        }
        if (values[i].is_null) {
            continue;
        }
        uint64_t hash = value_hash(type, values[i]);
        Seen *seen = map_get(&by_hash, hash);
        if (!seen) {
            seen = &all[by_hash.count];
            seen->part = part;
            map_put(cx, &by_hash, hash, seen);
        }
        census.values++;
        census.singles += (seen->count == 0) - (seen->count == 1);
        seen->count++;
        if (seen->part != part && seen->part != SIZE_MAX) {
            census.spread++;
            seen->part = SIZE_MAX;
        }
    }
    census.distinct = (double)by_hash.count;
    return census;
}

/* Haas and Stokes's first-order jackknife, for a sample that is `share` of the rows. */
static double jackknife(Census census, double share) {
    return census.distinct / (1 - (1 - share) * census.singles / census.values);
}

static double estimate_distinct(Census census, const Sample *sample, double rows) {
    double read = (double)sample->rows_in_parts;
    double repeated = census.distinct - census.singles;
    if (census.values == 0) {
        return 0;
    }
    /* Where values repeat only within a part, each part that wasn't read has its own. */
    if (sample->part_count > 1 && repeated > 20 && census.spread < repeated / 20) {
        return jackknife(census, (double)sample->count / read) * fmax(rows / read, 1);
    }
    return jackknife(census, fmin((double)sample->count / rows, 1));
}

static void measure_values(ColumnStatistics *statistics, Type type, const Value *values,
                           size_t count) {
    double present = 0;
    double bytes = 0;
    statistics->min = statistics->max = value_null();
    for (size_t i = 0; i < count; i++) {
        if (!values[i].is_null) {
            present++;
            bytes += type_layout(type) == LAYOUT_STRING ? values[i].string.length : 0;
            widen_range(type, &statistics->min, &statistics->max, values[i], values[i]);
        }
    }
    statistics->null_share = count ? 1 - present / (double)count : 0;
    statistics->width = type_layout(type) == LAYOUT_STRING ? bytes / fmax(present, 1)
                                                           : (double)layout_size(type_layout(type));
}

/* Metadata knows some things better than a sample. */
static void apply_bounds(ColumnStatistics *statistics, const TableColumn *column, Bounds bounds,
                         double rows) {
    if (bounds.nulls >= 0 && bounds.rows > 0) {
        statistics->null_share = (double)bounds.nulls / (double)bounds.rows;
    }
    double most = rows * (1 - statistics->null_share);
    if (!bounds.min.is_null) {
        statistics->min = bounds.min;
        statistics->max = bounds.max;
        if (holds_integers(column->type) && (double)bounds.rows == rows) {
            most = fmin(most, (double)integer_of(column->type, bounds.max) -
                                  (double)integer_of(column->type, bounds.min) + 1);
        }
    }
    double distinct = column->unique ? rows : fmax(statistics->distinct, (double)bounds.distinct);
    statistics->distinct = round(fmax(fmin(distinct, most), most > 0));
}

/* The values of a partition column are known for all files, open or not. */
static Value *partition_values(Context *cx, const Storage *storage, size_t ordinal, size_t count) {
    Value *values = NEW_UNINITIALIZED(cx, Value, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = storage->files[i * storage->file_count / count]
                        .partition[ordinal - storage->data_column_count];
    }
    return values;
}

static void keep_values(Context *cx, const Table *table, size_t ordinal, Gathered *gathered,
                        const Value *values) {
    size_t available = table->storage->sample->count;
    size_t count = MIN(available, (size_t)BATCH_ROWS);
    Type type = table->columns[ordinal].type;
    Arena *kept = &table->storage->statistics->arena;
    gathered->sample =
        (Vector){.type = type,
                 .layout = type_layout(type),
                 .stable = true,
                 .values = arena_allocate(cx, kept, count * layout_size(type_layout(type))),
                 .nulls = arena_allocate(cx, kept, count)};
    for (size_t i = 0; i < count; i++) {
        vector_set(&gathered->sample, i, value_copy(cx, kept, type, values[i * available / count]));
    }
    gathered->statistics.min = value_copy(cx, kept, type, gathered->statistics.min);
    gathered->statistics.max = value_copy(cx, kept, type, gathered->statistics.max);
}

static Gathered *gather(Context *cx, const Table *table, size_t ordinal) {
    Storage *storage = table->storage;
    const Sample *sample = table_sample(cx, table);
    if (storage->gathered[ordinal]) {
        return storage->gathered[ordinal];
    }
    const TableColumn *column = &table->columns[ordinal];
    Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
    Gathered gathered = {0};
    FileList files = files_at_hand(cx, storage);
    bool from_paths = column->is_partition && files.count < storage->file_count;
    const Value *values = from_paths ? partition_values(cx, storage, ordinal, sample->count)
                                     : sample_read(cx, table, sample, ordinal);
    double rows = table_rows(cx, table);
    measure_values(&gathered.statistics, column->type, values, sample->count);
    Census census = take_census(cx, column->type, sample, values);
    gathered.statistics.distinct =
        from_paths ? census.distinct : estimate_distinct(census, sample, rows);
    apply_bounds(&gathered.statistics, column,
                 from_paths ? bounds_unknown(0) : files_bounds(storage, files, ordinal), rows);
    keep_values(cx, table, ordinal, &gathered, values);
    arena_free(use_arena(cx, outer));
    storage->gathered[ordinal] = arena_allocate(cx, &storage->statistics->arena, sizeof gathered);
    *storage->gathered[ordinal] = gathered;
    return storage->gathered[ordinal];
}

const ColumnStatistics *column_statistics(Context *cx, const Table *table, size_t ordinal) {
    return &gather(cx, table, ordinal)->statistics;
}

const Vector *column_sample(Context *cx, const Table *table, size_t ordinal) {
    return &gather(cx, table, ordinal)->sample;
}

/* ---- ANALYZE ---- */

/* One thread's view of a column. The registers are a HyperLogLog sketch. */
typedef struct Tally {
    int64_t rows, nulls;
    Value min, max;
    uint8_t registers[REGISTERS];
} Tally;

typedef struct Counting {
    Scan *scan;
    Tally *tallies;
} Counting;

static void tally_morsel(Context *cx, void *argument, size_t morsel) {
    const Counting *counting = argument;
    Tally *tally = &counting->tallies[cx->worker];
    ScanCursor *cursor = scan_seek_own(cx, counting->scan, morsel);
    for (const Batch *batch = NULL; (batch = scan_next(cx, cursor));) {
        Type type = batch->columns[0].type;
        for (size_t i = 0; i < batch->selection.count; i++) {
            Value value = vector_get(&batch->columns[0], selected_row(batch->selection, i));
            tally->nulls += value.is_null;
            if (!value.is_null) {
                uint64_t hash = hash_mix(value_hash(type, value), 0);
                uint8_t *most = &tally->registers[hash % REGISTERS];
                *most = MAX(*most, (uint8_t)(__builtin_clzll(hash | 1) + 1));
                widen_range(type, &tally->min, &tally->max, value, value);
            }
        }
        tally->rows += (int64_t)batch->selection.count;
        tally->min = value_copy(cx, cx->arena, type, tally->min);
        tally->max = value_copy(cx, cx->arena, type, tally->max);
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

static Tally *tally_column(Context *cx, const Table *table, size_t ordinal) {
    size_t threads = (size_t)pool_threads(cx);
    Counting counting = {scan_columns(cx, table, (IntList){&(int64_t){(int64_t)ordinal}, 1}),
                         NEW_ARRAY(cx, Tally, threads)};
    for (size_t t = 0; t < threads; t++) {
        counting.tallies[t].min = counting.tallies[t].max = value_null();
    }
    pool_run(cx, scan_morsel_count(counting.scan), tally_morsel, &counting);
    Tally *all = counting.tallies;
    for (const Tally *one = all + 1; one < all + threads; one++) {
        all->rows += one->rows;
        all->nulls += one->nulls;
        if (!one->min.is_null) {
            widen_range(table->columns[ordinal].type, &all->min, &all->max, one->min, one->max);
        }
        for (size_t i = 0; i < REGISTERS; i++) {
            all->registers[i] = MAX(all->registers[i], one->registers[i]);
        }
    }
    return all;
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

static void analyze_column(Context *cx, const Table *table, const Sample *sample, size_t ordinal) {
    Type type = table->columns[ordinal].type;
    Gathered *gathered = gather(cx, table, ordinal);
    Arena *scratch = arena_child(cx, cx->arena);
    Arena *outer = use_arena(cx, scratch);
    const Tally *tally = tally_column(cx, table, ordinal);
    Value *values = sample_read(cx, table, sample, ordinal);
    sort_values(type, values, sample->count);
    size_t count = sample->count;
    for (; count > 0 && values->is_null; count--) {
        values++;
    }

    cx->arena = &table->storage->statistics->arena;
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
    arena_free(scratch);
}

void table_analyze(Context *cx, const Table *table, StringList columns) {
    FileList files = open_slice(cx, &(TableSlice){.table = table});
    const Sample *sample = sample_choose(cx, files, SAMPLE_ROWS, INT64_MAX);
    for (size_t i = 0; i < (columns.count ? columns.count : table->column_count); i++) {
        size_t ordinal = columns.count ? table_ordinal(cx, table, columns.items[i]) : i;
        if (columns.count || table->columns[i].type.kind != TYPE_UNSUPPORTED) {
            analyze_column(cx, table, sample, ordinal);
        }
    }
}
