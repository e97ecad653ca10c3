/* Walking over the pages of a column chunk. A page's body is read and decompressed only on
 * request, so passing one over costs no more than its header. */
#ifndef PLANLAB_STORAGE_PARQUET_PAGES_H
#define PLANLAB_STORAGE_PARQUET_PAGES_H

#include "storage/parquet/codec.h"
#include "storage/parquet/file.h"

/* What the columns of a row group share while one thread reads it. */
typedef struct Workspace {
    const PartScan *scan;
    const RowGroup *group;
    CodecState codec;
    Buffer compressed, gathered;
    Arena *batch_arena; /* emptied between batches */
    void *dense;        /* room for BATCH_ROWS values of any type, used within one call */
} Workspace;

typedef struct Page {
    int64_t kind;
    PageContents contents; /* its statistics last until the next page */
    int64_t offset;        /* of its body */
    size_t compressed_size, size;
    int64_t checksum;
    int64_t first_entry; /* within the chunk; without lists, an entry is a row */
} Page;

typedef struct Pages {
    Workspace *workspace;
    const Leaf *leaf;
    const ColumnChunk *chunk;
    int64_t start, next, end; /* offsets in the file */

    Page page;       /* the current data page */
    Page dictionary; /* its offset is 0 if the walk has passed none */

    /* What was read along with the last header, which holds the next few pages if they're small. */
    Buffer window;
    int64_t window_offset;
    size_t window_size;
} Pages;

/* The walk starts before the first page. */
Pages pages_open(Context *cx, Workspace *workspace, const Leaf *leaf);
void pages_rewind(Pages *pages);

/* Moves to the next data page. False once the pages so far hold all the chunk's entries. */
bool pages_next(Context *cx, Pages *pages);

/* The body of a page of this walk, checked and decompressed into `buffer`. */
Bytes pages_read(Context *cx, Pages *pages, const Page *page, Buffer *buffer);

/* Raises an error that names the file, the column and the row group. */
[[noreturn]] void raise_bad_chunk(Context *cx, const Pages *pages, const char *cause);

static inline int64_t page_end(const Page *page) {
    return page->first_entry + page->contents.values;
}

static inline bool page_has_codes(const Page *page) {
    return page->contents.coding == CODING_RLE_DICTIONARY ||
           page->contents.coding == CODING_PLAIN_DICTIONARY;
}

#endif
