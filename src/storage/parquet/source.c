/* Parquet as a source. A part is a row group. docs/parquet.md has a map of this folder. */
#include "storage/parquet/column.h"

typedef struct Reader {
    Workspace workspace;
    ColumnReader *columns; /* by slot */
    RowRanges ranges;      /* what is left to read; the first `finished` of them are empty */
    size_t finished;
    int64_t first_row; /* of the current batch */
} Reader;

static SourceFile open_file(Context *cx, const OpenFile *input, Options) {
    ParquetFile *file = parquet_open(cx, input);
    size_t count = file->footer.row_groups.count;
    int64_t *rows = NEW_ARRAY(cx, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        rows[i] = file->footer.row_groups.items[i].rows;
    }
    return (SourceFile){.columns = file->columns,
                        .column_count = file->column_count,
                        .part_rows = rows,
                        .part_count = count,
                        .state = file};
}

static Bounds row_group_bounds(const SourceFile *source, size_t part, size_t column) {
    const ParquetFile *file = source->state;
    const RowGroup *group = &file->footer.row_groups.items[part];
    const Leaf *leaf = &file->leaves[column];
    if (file->columns[column].type.kind == TYPE_UNSUPPORTED) {
        return bounds_unknown(group->rows);
    }
    return parquet_bounds(leaf, &group->chunks.items[leaf->index].metadata.statistics, group->rows);
}

static void *begin_row_group(Context *cx, const PartScan *scan) {
    const ParquetFile *file = scan->file->state;
    Reader *reader = NEW(cx, Reader);
    reader->workspace =
        (Workspace){.scan = scan,
                    .group = &file->footer.row_groups.items[scan->part],
                    .batch_arena = arena_child(cx, cx->arena),
                    .dense = buffer_reserve(cx, &(Buffer){}, BATCH_ROWS * sizeof(String))};
    if (scan->first_row == scan->end_row) {
        return reader;
    }
    reader->columns = NEW_ARRAY(cx, ColumnReader, scan->column_count);
    for (size_t slot = 0; slot < scan->column_count; slot++) {
        const Leaf *leaf = &file->leaves[scan->columns[slot]];
        if (file->columns[scan->columns[slot]].type.kind == TYPE_UNSUPPORTED) {
            raise_bad_file(cx, scan->input->path, "the type of column `%s` is not supported",
                           leaf->name);
        }
        reader->columns[slot].chunk.pages = pages_open(cx, &reader->workspace, leaf);
    }
    reader->ranges = rows_worth_reading(cx, scan, reader->columns);
    return reader;
}

static bool next_batch(Context *cx, void *state, Selection *rows) {
    Reader *reader = state;
    if (reader->finished == reader->ranges.count) {
        for (size_t i = 0; reader->columns && i < reader->workspace.scan->column_count; i++) {
            chunk_finish(cx, &reader->columns[i].chunk);
        }
        return false;
    }
    arena_reset(reader->workspace.batch_arena);
    RowRange *range = &reader->ranges.items[reader->finished];
    *rows = (Selection){.count = (size_t)MIN(range->end - range->first, BATCH_ROWS)};
    reader->first_row = range->first;
    range->first += (int64_t)rows->count;
    reader->finished += range->first == range->end;
    return true;
}

static Vector load_column(Context *cx, void *state, size_t slot, Selection rows) {
    Reader *reader = state;
    Type type = reader->workspace.scan->types[slot];
    return type.kind == TYPE_ARRAY
               ? column_read_lists(cx, &reader->columns[slot], type, reader->first_row, rows)
               : column_read_flat(cx, &reader->columns[slot], reader->first_row, rows);
}

const Source parquet_source = {
    .name = "parquet",
    .suffixes = (const char *const[]){".parquet", ".parq", ".pq", nullptr},
    .options = (const char *const[]){nullptr},
    .open = open_file,
    .bounds = row_group_bounds,
    .divisible = true,
    .begin = begin_row_group,
    .next = next_batch,
    .load = load_column,
};
