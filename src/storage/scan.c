/* Moves through the files and parts of a table, and loads columns as they are needed. */
#include "base/pool.h"
#include "base/settings.h"
#include "storage/scan_state.h"
#include "storage/statistics.h"
#include "types/cast.h"

static bool pushes_down(const Context *cx, const Source *source) {
    return (source != &csv_source || cx->settings->csv_pushdown) &&
           (source != &parquet_source || cx->settings->parquet_pushdown);
}

static void *copy_of(Context *cx, const void *items, size_t size) {
    return items ? memcpy(allocate(cx, size), items, size) : allocate_zeroed(cx, size);
}

typedef ARRAY(Morsel) Morsels;

static void choose_parts(Context *cx, Scan *scan, FileList files) {
    ScanCursor *judge = scan->filter_count ? scan_cursor_create(cx, scan) : nullptr;
    Morsels morsels = {};
    for (size_t i = 0; i < files.count; i++) {
        const SourceFile *file = &files.items[i]->metadata;
        for (size_t part = 0; part < file->part_count; part++) {
            Morsel morsel = {files.items[i], part, 0, file->part_rows[part]};
            if (morsel.end_row > 0 && (!judge || sieve_begin_part(judge, &morsel))) {
                PUSH(cx, morsels, morsel);
            }
        }
        scan->counts.row_groups += (int64_t)file->part_count;
    }
    scan->morsels = morsels.items;
    scan->morsel_count = morsels.count;
    scan->counts.row_groups_skipped = scan->counts.row_groups - (int64_t)morsels.count;
}

/* A piece may decompress pages that its neighbour does too, so parts are cut only as far as it
 * takes to keep each thread busy. */
static void divide_parts(Context *cx, Scan *scan) {
    enum { SMALLEST_PIECE = 8 * BATCH_ROWS, LARGE_PART = 128 * BATCH_ROWS };
    int64_t threads = pool_threads(cx);
    int64_t share = 0;
    for (size_t i = 0; i < scan->morsel_count; i++) {
        share += scan->morsels[i].end_row / threads;
    }
    int64_t most = MAX(MAX(MIN(share, LARGE_PART), share / 4), SMALLEST_PIECE) + threads;
    Morsels pieces = {};
    for (size_t i = 0; i < scan->morsel_count; i++) {
        Morsel part = scan->morsels[i];
        int64_t count = threads == 1 ? 1 : (part.end_row - 1) / most + 1;
        int64_t size = (part.end_row / count / BATCH_ROWS + 1) * BATCH_ROWS;
        for (int64_t first = 0; first < part.end_row; first += size) {
            PUSH(cx, pieces,
                 (Morsel){part.file, part.part, first, MIN(first + size, part.end_row)});
        }
    }
    scan->morsels = pieces.items;
    scan->morsel_count = pieces.count;
}

static Scan *scan_create(Context *cx, const ScanRequest *request) {
    const Table *table = request->table;
    size_t width = request->columns.count;
    for (size_t i = 0; i < width; i++) {
        const TableColumn *column = &table->columns[request->ordinals[i]];
        if (column->type.kind == TYPE_UNSUPPORTED) {
            raise_error(cx, "UNSUPPORTED_DATATYPE",
                        "The column `%s` of %s can't be read: it holds structs, maps, decimals of "
                        "over 38 digits or an unknown type. The other columns can be.",
                        column->name, table->location ? table->location : table->name);
        }
    }
    Scan *scan = NEW(cx, Scan);
    scan->request = *request;
    scan->request.ordinals = copy_of(cx, request->ordinals, width * sizeof(int64_t));
    scan->request.deferred = copy_of(cx, request->deferred, width * sizeof(bool));
    scan->storage = table->storage;
    scan->cursors = NEW_ARRAY(cx, ScanCursor *, (size_t)(pool_threads(cx) + cx->worker));
    scan->pushes_down = pushes_down(cx, scan->storage->source);
    /* No address, which names a dictionary in memory, has this bit. */
    scan->last_dictionary_id = UINT64_C(1) << 62 | (uint64_t)fresh_id(cx) << 32;
    scan_prepare_filters(cx, scan);
    return scan;
}

Scan *scan_begin(Context *cx, const ScanRequest *request) {
    const Table *table = request->table;
    Scan *scan = scan_create(cx, request);
    FileList files = open_slice(
        cx, &(TableSlice){table, request->columns, request->ordinals, request->partition_filters});
    scan->counts.files = (int64_t)table->file_count;
    scan->counts.files_skipped = table->in_memory ? 0 : (int64_t)(table->file_count - files.count);
    choose_parts(cx, scan, files);
    if (scan->storage->source->divisible) {
        divide_parts(cx, scan);
    }
    if (cx->progress) {
        cx->progress->total += scan->morsel_count;
    }
    return scan;
}

static ScanRequest plain_request(Context *cx, const Table *table, IntList ordinals) {
    NodeBuilder columns = {};
    for (size_t i = 0; i < ordinals.count; i++) {
        const TableColumn *column = &table->columns[ordinals.items[i]];
        PUSH(cx, columns, make_column(cx, (int64_t)i, column->name, column->type));
    }
    return (ScanRequest){table, node_list(columns), .ordinals = ordinals.items};
}

Scan *scan_columns(Context *cx, const Table *table, IntList ordinals) {
    ScanRequest request = plain_request(cx, table, ordinals);
    return scan_begin(cx, &request);
}

Scan *scan_of_morsels(Context *cx, const Table *table, IntList ordinals, Morsel *morsels,
                      size_t count) {
    ScanRequest request = plain_request(cx, table, ordinals);
    request.deferred = memset(allocate(cx, ordinals.count), true, ordinals.count);
    Scan *scan = scan_create(cx, &request);
    scan->morsels = morsels;
    scan->morsel_count = count;
    if (cx->progress) {
        cx->progress->total += count;
    }
    return scan;
}

ScanCursor *scan_seek_own(Context *cx, Scan *scan, size_t morsel) {
    ScanCursor **cursor = &scan->cursors[cx->worker];
    if (!*cursor) {
        *cursor = scan_cursor_create(cx, scan);
    }
    scan_seek(cx, *cursor, morsel);
    return *cursor;
}

size_t scan_morsel_count(const Scan *scan) { return scan->morsel_count; }

ScanCounts scan_counts(const Scan *scan) { return scan->counts; }

uint64_t fresh_dictionary_id(const PartScan *scan) {
    return __atomic_add_fetch(&scan->cursor->scan->last_dictionary_id, 1, __ATOMIC_RELAXED);
}

ScanCursor *scan_cursor_create(Context *cx, Scan *scan) {
    size_t width = scan->request.columns.count;
    ScanCursor *cursor = NEW(cx, ScanCursor);
    cursor->scan = scan;
    cursor->file_arena = arena_child(cx, cx->arena);
    cursor->part_arena = arena_child(cx, cx->arena);
    cursor->batch_arena = arena_child(cx, cx->arena);
    cursor->slot_of = NEW_ARRAY(cx, int, width);
    cursor->column_at = NEW_ARRAY(cx, size_t, width);
    cursor->bounds = NEW_ARRAY(cx, Bounds, width);
    cursor->loaded_in = NEW_ARRAY(cx, uint64_t, width);
    cursor->batch = (Batch){.columns = NEW_ARRAY(cx, Vector, width), .column_count = width};
    cursor->sieve = sieve_create(cx, scan);
    return cursor;
}

static void move_count(int64_t *total, int64_t *count) {
    if (*count) {
        __atomic_fetch_add(total, *count, __ATOMIC_RELAXED);
        *count = 0;
    }
}

static void publish_counts(ScanCursor *cursor) {
    ScanCounts *total = &cursor->scan->counts;
    cursor->pages.read += cursor->pages.skipped;
    move_count(&total->pages, &cursor->pages.read);
    move_count(&total->pages_skipped, &cursor->pages.skipped);
    move_count(&total->rows_read, &cursor->counts.rows_read);
    move_count(&total->rows_dropped_by_keys, &cursor->counts.rows_dropped_by_keys);
}

/* The type in which the source is asked for a column. */
static Type type_to_read(Context *cx, const Storage *storage, const DataFile *file,
                         size_t ordinal) {
    const TableColumn *wanted = &storage->table.columns[ordinal];
    Type found = file->metadata.columns[file_column(storage, file, ordinal)].type;
    if (storage->source->converts || type_equal(found, wanted->type)) {
        return wanted->type;
    }
    if (!cast_is_lossless(found, wanted->type)) {
        raise_bad_file(cx, file->path, "its column `%s` is %s, but the table's is %s%s",
                       wanted->name, type_name(cx, found), type_name(cx, wanted->type),
                       cast_is_lossless(wanted->type, found) && !storage->options.declared
                           ? ". The option mergeSchema 'true' takes the wider type"
                           : "");
    }
    return found;
}

static void enter_file(Context *cx, ScanCursor *cursor, const DataFile *file) {
    const Storage *storage = cursor->scan->storage;
    const ScanRequest *request = &cursor->scan->request;
    cursor->file = nullptr;
    arena_reset(cursor->file_arena);
    Arena *outer = use_arena(cx, cursor->file_arena);
    size_t *columns = NEW_ARRAY(cx, size_t, request->columns.count);
    Type *types = NEW_ARRAY(cx, Type, request->columns.count);
    size_t slots = 0;
    for (size_t i = 0; i < request->columns.count; i++) {
        size_t ordinal = (size_t)request->ordinals[i];
        int column = file_column(storage, file, ordinal);
        cursor->slot_of[i] = column == NO_COLUMN ? NO_COLUMN : (int)slots;
        if (column == NO_COLUMN) {
            Value value = part_bounds(storage, file, 0, ordinal).min;
            cursor->batch.columns[i] =
                vector_constant(cx, storage->table.columns[ordinal].type, value);
        } else {
            cursor->column_at[slots] = i;
            columns[slots] = (size_t)column;
            types[slots++] = type_to_read(cx, storage, file, ordinal);
        }
    }
    if (file->path) {
        cursor->input = file_open(cx, file);
    }
    cursor->part = (PartScan){.input = &cursor->input,
                              .file = &file->metadata,
                              .columns = columns,
                              .types = types,
                              .column_count = slots,
                              .pages = &cursor->pages,
                              .cursor = cursor};
    cursor->file = file;
    cx->arena = outer;
}

void scan_seek(Context *cx, ScanCursor *cursor, size_t morsel) {
    const Scan *scan = cursor->scan;
    const Morsel *chosen = &scan->morsels[morsel];
    const DataFile *file = chosen->file;
    cursor->reader = nullptr;
    if (cx->progress) {
        cx->progress->started++;
    }
    sieve_begin_part(cursor, chosen);
    arena_reset(cursor->part_arena);
    if (cursor->file != file) {
        enter_file(cx, cursor, file);
    }
    cursor->part.part = chosen->part;
    cursor->part.first_row = chosen->first_row;
    cursor->part.end_row = chosen->end_row;
    Arena *outer = use_arena(cx, cursor->part_arena);
    cursor->reader = scan->storage->source->begin(cx, &cursor->part);
    cx->arena = outer;
}

/* For a file that holds a narrower type than the table. */
static Vector widened(Context *cx, const Vector *narrow, Type type, Selection rows) {
    Vector wide = vector_create(cx, type);
    wide.nulls = NEW_ARRAY(cx, uint8_t, BATCH_ROWS);
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = selected_row(rows, i);
        vector_set(&wide, row, cast_value(cx, narrow->type, type, vector_get(narrow, row)));
    }
    return wide;
}

void scan_load(Context *cx, ScanCursor *cursor, size_t column, Selection rows) {
    int slot = cursor->slot_of[column];
    if (cursor->loaded_in[column] == cursor->batch_number || slot == NO_COLUMN || rows.count == 0) {
        return;
    }
    cursor->loaded_in[column] = cursor->batch_number;
    const Storage *storage = cursor->scan->storage;
    Vector *vector = &cursor->batch.columns[column];
    Arena *outer = use_arena(cx, cursor->part_arena);
    *vector = storage->source->load(cx, cursor->reader, (size_t)slot, rows);
    Type type = storage->table.columns[cursor->scan->request.ordinals[column]].type;
    if (!type_equal(cursor->part.types[slot], type)) {
        cx->arena = cursor->batch_arena;
        *vector = widened(cx, vector, type, rows);
    }
    cx->arena = outer;
}

static bool advance(Context *cx, ScanCursor *cursor, Selection *rows) {
    check_cancelled(cx);
    if (cursor->batch_arena->size) {
        arena_free(cursor->batch_arena);
    }
    Arena *outer = use_arena(cx, cursor->part_arena);
    if (cursor->reader && !cursor->scan->storage->source->next(cx, cursor->reader, rows)) {
        cursor->reader = nullptr;
    }
    cx->arena = outer;
    cursor->batch_number++;
    return cursor->reader != nullptr;
}

Batch *scan_next(Context *cx, ScanCursor *cursor) {
    const Scan *scan = cursor->scan;
    size_t width = cursor->batch.column_count;
    Selection rows = {};
    while (rows.count == 0 && advance(cx, cursor, &rows)) {
        cursor->counts.rows_read += (int64_t)rows.count;
        for (size_t i = 0; !scan->pushes_down && i < width; i++) {
            scan_load(cx, cursor, i, rows);
        }
        rows = sieve_apply(cx, cursor, rows);
    }
    for (size_t i = 0; cursor->reader && i < width; i++) {
        if (!scan->request.deferred[i]) {
            scan_load(cx, cursor, i, rows);
        }
    }
    publish_counts(cursor);
    cursor->batch.selection = rows;
    return cursor->reader ? &cursor->batch : nullptr;
}
