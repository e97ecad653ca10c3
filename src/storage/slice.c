/* The files that pass a table's partition filters, and what their metadata alone can answer. */
#include "expr/evaluate.h"
#include "storage/statistics.h"
#include "storage/storage.h"

typedef struct PartitionRow {
    const TableSlice *slice;
    const DataFile *file;
} PartitionRow;

static Value read_partition(Context *cx, void *argument, Node *column) {
    const PartitionRow *row = argument;
    const TableSlice *slice = row->slice;
    size_t first = slice->table->storage->data_column_count;
    for (size_t i = slice->columns.count; i-- > 0;) {
        size_t ordinal = slice->ordinals ? (size_t)slice->ordinals[i] : i;
        if (ordinal >= first && node_equal(slice->columns.items[i], column)) {
            return row->file->partition[ordinal - first];
        }
    }
    raise_error(cx, "INTERNAL_ERROR", "A partition filter of `%s` uses more than its partitions.",
                slice->table->name);
}

static bool file_passes(Context *cx, const TableSlice *slice, const DataFile *file) {
    PartitionRow row = {slice, file};
    FOR_EACH(filter, slice->partition_filters) {
        Value result = evaluate_row(cx, filter, read_partition, &row);
        if (result.is_null || !result.integer) {
            return false;
        }
    }
    return true;
}

static FileList slice_files(Context *cx, const TableSlice *slice) {
    Storage *storage = slice->table->storage;
    FileList files = {NEW_UNINITIALIZED(cx, DataFile *, storage->file_count), 0};
    for (size_t i = 0; i < storage->file_count; i++) {
        if (file_passes(cx, slice, &storage->files[i])) {
            files.items[files.count++] = &storage->files[i];
        }
    }
    return files;
}

FileList open_slice(Context *cx, const TableSlice *slice) {
    FileList files = slice_files(cx, slice);
    open_files(cx, slice->table->storage, files.items, files.count);
    return files;
}

SliceSize slice_size(Context *cx, const TableSlice *slice) {
    FileList files = slice_files(cx, slice);
    SliceSize size = {.files = (int64_t)files.count};
    for (size_t i = 0; i < files.count; i++) {
        size.bytes += files.items[i]->stamp.size;
    }
    return size;
}

int64_t slice_rows(Context *cx, const TableSlice *slice) {
    FileList files = open_slice(cx, slice);
    int64_t rows = 0;
    for (size_t i = 0; i < files.count; i++) {
        rows += files.items[i]->rows;
    }
    return rows;
}

void widen_range(Type type, Value *min, Value *max, Value low, Value high) {
    if (min->is_null || value_compare(type, low, *min) < 0) {
        *min = low;
    }
    if (max->is_null || value_compare(type, high, *max) > 0) {
        *max = high;
    }
}

Bounds files_bounds(const Storage *storage, FileList files, size_t ordinal) {
    Type type = storage->table.columns[ordinal].type;
    Bounds all = {value_null(), value_null(), .exact = true};
    bool known = true;
    for (size_t i = 0; i < files.count; i++) {
        for (size_t part = 0; part < files.items[i]->metadata.part_count; part++) {
            Bounds one = part_bounds(storage, files.items[i], part, ordinal);
            all.rows += one.rows;
            all.distinct = MAX(all.distinct, one.distinct);
            if (one.rows > 0) {
                all.nulls = all.nulls < 0 || one.nulls < 0 ? -1 : all.nulls + one.nulls;
            }
            if (one.rows > 0 && one.nulls != one.rows) {
                known &= !one.min.is_null && !one.max.is_null;
                all.exact &= known && one.exact;
                if (known) {
                    widen_range(type, &all.min, &all.max, one.min, one.max);
                }
            }
        }
    }
    if (!known) {
        all.min = all.max = value_null();
    }
    return all;
}

Extremes slice_extremes(Context *cx, const TableSlice *slice, size_t ordinal) {
    Bounds bounds = files_bounds(slice->table->storage, open_slice(cx, slice), ordinal);
    return (Extremes){bounds.rows, bounds.nulls, bounds.exact, bounds.min, bounds.max};
}
