/* Finding the rows of a row group that its filters rule out before any data page is read. Pages of
 * different columns start at different rows, so each column's verdict is kept as ranges of rows. */
#include "base/settings.h"
#include "storage/parquet/column.h"

#include <stdlib.h>

typedef struct Search {
    const PartScan *scan;
    size_t slot;
    Chunk *chunk;
    RowRanges ruled_out;
} Search;

static bool overlaps_scan(const PartScan *scan, RowRange page) {
    return page.first < scan->end_row && page.end > scan->first_row;
}

static bool statistics_rule_out(const Search *search, const StoredStatistics *statistics,
                                RowRange page) {
    Bounds bounds = parquet_bounds(search->chunk->pages.leaf, statistics, page.end - page.first);
    return !part_may_match(search->scan, search->slot, &bounds);
}

/* Writers that lack a page's bounds have marked it as holding only NULLs, so that mark just voids
 * the bounds, and the count of NULLs decides. */
static StoredStatistics indexed_statistics(const ColumnIndex *index, size_t page) {
    StoredStatistics statistics = {
        .nulls = page < index->nulls.count ? index->nulls.items[page] : THRIFT_ABSENT,
        .nans = page < index->nans.count ? index->nans.items[page] : THRIFT_ABSENT};
    if (!index->only_nulls.items[page]) {
        statistics.min = index->mins.items[page];
        statistics.max = index->maxes.items[page];
    }
    return statistics;
}

static void search_index(Context *cx, Search *search) {
    const Pages *pages = &search->chunk->pages;
    const ColumnChunk *chunk = pages->chunk;
    int64_t rows = pages->workspace->group->rows;
    OffsetIndex offsets;
    ColumnIndex index;
    parquet_read_struct(cx, search->scan->input, chunk->offset_index_offset,
                        chunk->offset_index_size, "an offset index", &offset_index_shape, &offsets);
    parquet_read_struct(cx, search->scan->input, chunk->column_index_offset,
                        chunk->column_index_size, "a column index", &column_index_shape, &index);
    size_t count = offsets.pages.count;
    if (index.only_nulls.count != count || index.mins.count != count ||
        index.maxes.count != count) {
        raise_bad_chunk(cx, pages, "the column index doesn't fit the offset index");
    }
    for (size_t i = 0; i < count; i++) {
        RowRange page = {offsets.pages.items[i].first_row,
                         i + 1 < count ? offsets.pages.items[i + 1].first_row : rows};
        if ((i == 0 && page.first != 0) || page.first > page.end || page.end > rows) {
            raise_bad_chunk(cx, pages, "the offset index is damaged");
        }
        StoredStatistics statistics = indexed_statistics(&index, i);
        if (overlaps_scan(search->scan, page) && statistics_rule_out(search, &statistics, page)) {
            PUSH(cx, search->ruled_out, page);
        }
    }
}

/* A page with codes holds only NULLs and values of the dictionary. A dictionary comes first, so
 * if it rules out nothing and the index has done the rest, the first header is enough. */
static void search_headers(Context *cx, Search *search, bool is_indexed) {
    Pages *pages = &search->chunk->pages;
    const Page *page = &pages->page;
    bool more = pages_next(cx, pages);
    bool codes_fail =
        more && page_has_codes(page) &&
        !part_may_match_any(cx, search->scan, search->slot, chunk_dictionary(cx, search->chunk));
    for (more &= codes_fail || !is_indexed; more && page->first_entry < search->scan->end_row;
         more = pages_next(cx, pages)) {
        RowRange rows = {page->first_entry, page_end(page)};
        if (overlaps_scan(search->scan, rows) &&
            ((codes_fail && page_has_codes(page)) ||
             statistics_rule_out(search, &page->contents.statistics, rows))) {
            PUSH(cx, search->ruled_out, rows);
        }
    }
    pages_rewind(pages);
}

static int by_first_row(const void *a, const void *b) {
    int64_t left = ((const RowRange *)a)->first;
    int64_t right = ((const RowRange *)b)->first;
    return (left > right) - (left < right);
}

RowRanges rows_worth_reading(Context *cx, const PartScan *scan, ColumnReader *columns) {
    Search search = {.scan = scan};
    for (; cx->settings->parquet_pushdown && search.slot < scan->column_count; search.slot++) {
        search.chunk = &columns[search.slot].chunk;
        if (search.chunk->pages.leaf->depth == 0 && part_has_filter(scan, search.slot)) {
            const ColumnChunk *chunk = search.chunk->pages.chunk;
            bool is_indexed = chunk->column_index_size > 0 && chunk->offset_index_size > 0;
            if (is_indexed) {
                search_index(cx, &search);
            }
            search_headers(cx, &search, is_indexed);
        }
    }
    PUSH(cx, search.ruled_out, (RowRange){scan->end_row, scan->end_row});
    qsort(search.ruled_out.items, search.ruled_out.count, sizeof(RowRange), by_first_row);

    RowRanges kept = {};
    int64_t row = scan->first_row;
    for (size_t i = 0; i < search.ruled_out.count; i++) {
        RowRange gap = search.ruled_out.items[i];
        if (row < gap.first) {
            PUSH(cx, kept, (RowRange){row, gap.first});
        }
        row = MAX(row, gap.end);
    }
    return kept;
}
