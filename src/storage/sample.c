/* Chooses and reads a sample: first parts, spread over the table, and then rows within them. */
#include "storage/sample.h"

#include "base/pool.h"

#include <math.h>

enum { FEWEST_PARTS = 4, MOST_FILES_OPENED = 256 };

FileList files_at_hand(Context *cx, Storage *storage) {
    bool is_partitioned = storage->table.column_count > storage->data_column_count;
    size_t stride = is_partitioned ? SIZE_MAX : storage->file_count / MOST_FILES_OPENED + 1;
    FileList files = {NEW_UNINITIALIZED(cx, DataFile *, storage->file_count), 0};
    for (size_t i = 0; i < storage->file_count; i++) {
        if (storage->files[i].is_open || i % stride == 0) {
            files.items[files.count++] = &storage->files[i];
        }
    }
    open_files(cx, storage, files.items, files.count);
    return files;
}

/* Between 0 and 1, and neither. */
static double next_fraction(uint64_t *draws) {
    uint64_t bits = hash_mix(hash_mix(0, ++*draws), 0);
    return ((double)(bits >> 12) + 0.5) * 0x1p-52;
}

static int64_t next_gap(uint64_t *draws, double scale) {
    return scale == 0 ? 0 : (int64_t)(log(next_fraction(draws)) * scale);
}

static void choose_parts(Context *cx, Sample *sample, FileList files, int64_t rows_to_read) {
    ARRAY(Morsel) all = {};
    double rows = 0;
    for (size_t i = 0; i < files.count; i++) {
        const SourceFile *file = &files.items[i]->metadata;
        for (size_t part = 0; part < file->part_count; part++) {
            if (file->part_rows[part] > 0) {
                PUSH(cx, all, (Morsel){files.items[i], part, 0, file->part_rows[part]});
            }
        }
        rows += (double)files.items[i]->rows;
    }
    size_t affordable = (size_t)((double)all.count * fmin((double)rows_to_read / rows, 1));
    sample->parts = all.items;
    sample->part_count = MIN(MAX(affordable, FEWEST_PARTS), all.count);
    for (size_t i = 0; i < sample->part_count; i++) {
        sample->parts[i] = all.items[(2 * i + 1) * all.count / (2 * sample->part_count)];
        sample->rows_in_parts += sample->parts[i].end_row;
    }
}

/* Each row is taken with the same chance, on its own: neighbours must be able to turn up together,
 * or repeats in a sorted column would go unseen. The gaps between such rows are geometric, and run
 * on from part to part, so that it doesn't matter where the threads that filled a table cut it. */
Sample *sample_choose(Context *cx, FileList files, size_t rows, int64_t rows_to_read) {
    Sample *sample = NEW(cx, Sample);
    choose_parts(cx, sample, files, rows_to_read);
    double chance = (double)rows / (double)MAX(sample->rows_in_parts, 1);
    double scale = chance < 1 ? 1 / log1p(-chance) : 0;
    size_t room = (size_t)MIN(sample->rows_in_parts, (int64_t)(rows + rows / 8));
    sample->rows = NEW_UNINITIALIZED(cx, int64_t, room);
    sample->starts = NEW_ARRAY(cx, size_t, sample->part_count + 1);
    uint64_t draws = 0;
    int64_t row = next_gap(&draws, scale);
    for (size_t part = 0; part < sample->part_count; part++) {
        int64_t end = sample->parts[part].end_row;
        for (; row < end && sample->count < room; row += 1 + next_gap(&draws, scale)) {
            sample->rows[sample->count++] = row;
        }
        row -= end;
        sample->starts[part + 1] = sample->count;
    }
    return sample;
}

typedef struct Sampling {
    const Sample *sample;
    Scan *scan;
    Value *values; /* column after column */
} Sampling;

static void read_part(Context *cx, void *argument, size_t part) {
    const Sampling *sampling = argument;
    const Sample *sample = sampling->sample;
    size_t next = sample->starts[part];
    size_t end = sample->starts[part + 1];
    ScanCursor *cursor = next < end ? scan_seek_own(cx, sampling->scan, part) : nullptr;
    const Batch *batch = nullptr;
    for (int64_t first = 0; next < end && (batch = scan_next(cx, cursor));) {
        RowIndex rows[BATCH_ROWS];
        size_t count = 0;
        int64_t after = first + (int64_t)batch->selection.count;
        for (; next + count < end && sample->rows[next + count] < after; count++) {
            rows[count] = (RowIndex)selected_row(batch->selection,
                                                 (size_t)(sample->rows[next + count] - first));
        }
        for (size_t c = 0; c < batch->column_count; c++) {
            scan_load(cx, cursor, c, (Selection){rows, count});
            const Vector *vector = &batch->columns[c];
            Value *values = sampling->values + c * sample->count + next;
            for (size_t i = 0; i < count; i++) {
                vector_load(vector, rows[i], &values[i]);
            }
            for (size_t i = 0; vector->layout >= LAYOUT_STRING && i < count; i++) {
                values[i] = value_copy(cx, cx->arena, vector->type, values[i]);
            }
        }
        next += count;
        first = after;
    }
}

static void read_parts(Context *cx, void *argument) {
    const Sampling *sampling = argument;
    pool_run(cx, sampling->sample->part_count, read_part, argument);
}

/* A flaw in a file is for the scan to report, which may never come to it. */
Value *sample_read(Context *cx, const Table *table, const Sample *sample, IntList ordinals) {
    size_t count = ordinals.count * sample->count;
    Sampling sampling = {sample, nullptr, NEW_UNINITIALIZED(cx, Value, count)};
    for (size_t i = 0; i < count; i++) {
        sampling.values[i] = value_null();
    }
    if (table->columns[ordinals.items[0]].type.kind != TYPE_UNSUPPORTED) {
        /* A plan's ids don't depend on whether this has run before. */
        int64_t last_id = cx->last_id;
        sampling.scan = scan_of_morsels(cx, table, ordinals, sample->parts, sample->part_count);
        cx->last_id = last_id;
        if (!protect(cx, read_parts, &sampling) &&
            strcmp(cx->error.class_name, "FAILED_READ_FILE") != 0) {
            raise_again(cx);
        }
    }
    return sampling.values;
}

size_t columns_a_scan(Context *cx, const Table *table) {
    enum { MOST_COLUMNS = 256, BYTES_A_COLUMN = 16 << 20 };
    size_t affordable = memory_limit(cx->memory) / BYTES_A_COLUMN + 1;
    return table->storage->source->reads_whole_rows ? MIN(affordable, MOST_COLUMNS) : 1;
}
