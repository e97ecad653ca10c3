/* Statistics on a column, from metadata and a sample. */
#include "storage/statistics.h"

#include "storage/sample.h"

#include <math.h>

enum { ROWS_READ_OF_FILES = 1 << 20 };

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

typedef struct Census {
    double values, distinct, singles;
    double spread; /* distinct values that more than one part has */
} Census;

/* A value in a hash table, known by half of its hash. */
typedef struct Seen {
    uint32_t tag;
    unsigned times : 2; /* up to 2; 0 in a free slot */
    unsigned is_spread : 1;
    unsigned part : 29; /* where it came first */
} Seen;

static Seen *find_seen(Seen *slots, size_t capacity, uint64_t hash) {
    for (size_t at = hash;; at++) {
        Seen *seen = &slots[at & (capacity - 1)];
        if (!seen->times || seen->tag == hash >> 32) {
            seen->tag = (uint32_t)(hash >> 32);
            return seen;
        }
    }
}

static Census take_census(Context *cx, Type type, const Sample *sample, const Value *values) {
    size_t capacity = (size_t)1 << (64 - __builtin_clzll(sample->count * 3 / 2 + 1));
    Seen *slots = NEW_ARRAY(cx, Seen, capacity);
    Census census = {};
    for (size_t i = 0, part = 0; i < sample->count; i++) {
        while (i >= sample->starts[part + 1]) {
            part++;
        }
        if (values[i].is_null) {
            continue;
        }
        Seen *seen = find_seen(slots, capacity, hash_mix(0, value_hash(type, values[i])));
        seen->part = seen->times ? seen->part : part;
        census.values++;
        census.distinct += seen->times == 0;
        census.singles += (seen->times == 0) - (seen->times == 1);
        census.spread += seen->part != part && !seen->is_spread;
        seen->is_spread |= seen->part != part;
        seen->times += seen->times < 2;
    }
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
                           size_t count, bool needs_range) {
    double present = 0;
    double bytes = 0;
    statistics->min = statistics->max = value_null();
    for (size_t i = 0; i < count; i++) {
        if (!values[i].is_null) {
            present++;
            bytes += type_layout(type) == LAYOUT_STRING ? values[i].string.length : 0;
        }
        if (needs_range && !values[i].is_null) {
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

/* With no `values`, they come from the paths of the files. */
static void gather(Context *cx, const Table *table, size_t ordinal, const Value *values) {
    Storage *storage = table->storage;
    const Sample *sample = storage->sample;
    const TableColumn *column = &table->columns[ordinal];
    Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
    Gathered gathered = {};
    bool from_paths = !values;
    values = from_paths ? partition_values(cx, storage, ordinal, sample->count) : values;
    double rows = table_rows(cx, table);
    Bounds bounds =
        from_paths ? bounds_unknown(0) : files_bounds(storage, files_at_hand(cx, storage), ordinal);
    measure_values(&gathered.statistics, column->type, values, sample->count, bounds.min.is_null);
    Census census = take_census(cx, column->type, sample, values);
    gathered.statistics.distinct =
        from_paths ? census.distinct : estimate_distinct(census, sample, rows);
    apply_bounds(&gathered.statistics, column, bounds, rows);
    keep_values(cx, table, ordinal, &gathered, values);
    arena_free(use_arena(cx, outer));
    storage->gathered[ordinal] = arena_allocate(cx, &storage->statistics->arena, sizeof gathered);
    *storage->gathered[ordinal] = gathered;
}

/* The column, and once many have been asked for, some that may be next. So a format that reads
 * whole rows isn't read once for each of thousands of columns. */
static IntList with_likely_columns(Context *cx, const Table *table, size_t ordinal) {
    const Storage *storage = table->storage;
    size_t known = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        known += storage->gathered[c] != nullptr;
    }
    size_t most = MIN(1 + known / 8, columns_a_scan(cx, table));
    IntList ordinals = {NEW_ARRAY(cx, int64_t, most), 1};
    ordinals.items[0] = (int64_t)ordinal;
    for (size_t c = 0; c < storage->data_column_count && ordinals.count < most; c++) {
        if (c != ordinal && !storage->gathered[c]) {
            ordinals.items[ordinals.count++] = (int64_t)c;
        }
    }
    return ordinals;
}

Gathered *column_gathered(Context *cx, const Table *table, size_t ordinal) {
    Storage *storage = table->storage;
    const Sample *sample = table_sample(cx, table);
    if (storage->gathered[ordinal]) {
        return storage->gathered[ordinal];
    }
    Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
    if (table->columns[ordinal].is_partition &&
        files_at_hand(cx, storage).count < storage->file_count) {
        gather(cx, table, ordinal, nullptr);
    } else {
        IntList ordinals = with_likely_columns(cx, table, ordinal);
        const Value *values = sample_read(cx, table, sample, ordinals);
        for (size_t c = 0; c < ordinals.count; c++) {
            gather(cx, table, (size_t)ordinals.items[c], values + c * sample->count);
        }
    }
    arena_free(use_arena(cx, outer));
    return storage->gathered[ordinal];
}

const ColumnStatistics *column_statistics(Context *cx, const Table *table, size_t ordinal) {
    return &column_gathered(cx, table, ordinal)->statistics;
}

const Vector *column_sample(Context *cx, const Table *table, size_t ordinal) {
    return &column_gathered(cx, table, ordinal)->sample;
}
