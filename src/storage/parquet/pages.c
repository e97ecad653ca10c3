/* Page headers, checksums and decompression. */
#include "storage/parquet/pages.h"

#include <zlib.h>

enum {
    WINDOW_SIZE = 4096,
    MAX_HEADER_SIZE = 64 << 20,
    /* Before 1.2.9, parquet-mr left the dictionary's header out of the size of a chunk. */
    CHUNK_OVERHANG = 100,
    /* A page that claims to grow more than this must have the footer's word for its size too. */
    ORDINARY_RATIO = 32,
};

void raise_bad_chunk(Context *cx, const Pages *pages, const char *cause) {
    const PartScan *scan = pages->workspace->scan;
    Text name = text_make(cx);
    text_add_printable(&name, pages->leaf->name, strlen(pages->leaf->name));
    raise_bad_file(cx, scan->input->path, "in column `%s` of row group %zu, %s", text_string(&name),
                   scan->part, cause);
}

Pages pages_open(Context *cx, Workspace *workspace, const Leaf *leaf) {
    const ColumnChunk *chunk = &workspace->group->chunks.items[leaf->index];
    const ChunkMetadata *metadata = &chunk->metadata;
    Pages pages = {.workspace = workspace, .leaf = leaf, .chunk = chunk};
    if (chunk->encryption != THRIFT_ABSENT) {
        raise_bad_chunk(cx, &pages, "the data is encrypted, which is not supported");
    }
    if (chunk->other_file.size > 0) {
        raise_bad_chunk(cx, &pages, "the data lies in another file");
    }
    if (!codec_is_supported(metadata->codec)) {
        raise_bad_chunk(cx, &pages,
                        string_format(cx, "the data is compressed with %s, which is not supported",
                                      codec_name(metadata->codec)));
    }
    /* Some writers give the dictionary's offset as 0, or point to it as the first data page. */
    int64_t file_size = workspace->scan->input->size;
    bool dictionary_first =
        metadata->dictionary_offset > 0 && metadata->dictionary_offset < metadata->data_offset;
    pages.start = dictionary_first ? metadata->dictionary_offset : metadata->data_offset;
    if (pages.start <= 0 || metadata->compressed_size < 0 ||
        metadata->compressed_size > file_size - pages.start) {
        raise_bad_chunk(cx, &pages, "the data lies outside the file");
    }
    pages.end = MIN(pages.start + metadata->compressed_size + CHUNK_OVERHANG, file_size);
    pages_rewind(&pages);
    return pages;
}

void pages_rewind(Pages *pages) {
    pages->next = pages->start;
    pages->page = (Page){};
}

static Bytes window_from(const Pages *pages, int64_t offset) {
    size_t at = (size_t)(offset - pages->window_offset);
    return at < pages->window_size ? (Bytes){pages->window.data + at, pages->window_size - at}
                                   : (Bytes){};
}

/* A header doesn't state its size, so the window grows until the whole of it is there. */
static void read_header(Context *cx, Pages *pages, PageHeader *header) {
    size_t most = MIN((size_t)(pages->end - pages->next), (size_t)MAX_HEADER_SIZE);
    for (;;) {
        Bytes input = window_from(pages, pages->next);
        size_t available = input.size;
        if (available > 0 && thrift_read(cx, &input, &page_header_shape, header)) {
            pages->next += (int64_t)(available - input.size);
            return;
        }
        if (available >= most) {
            raise_bad_chunk(cx, pages, "a page's header is damaged or missing");
        }
        pages->window_offset = pages->next;
        pages->window_size = MIN(MAX((size_t)WINDOW_SIZE, 8 * available), most);
        file_read_at(cx, pages->workspace->scan->input, pages->next, pages->window_size,
                     buffer_reserve(cx, &pages->window, pages->window_size));
    }
}

static Page take_page(Context *cx, Pages *pages) {
    PageHeader header = {};
    read_header(cx, pages, &header);
    if (header.compressed_size < 0 || header.compressed_size > pages->end - pages->next ||
        header.compressed_size > INT32_MAX || (uint64_t)header.uncompressed_size > INT32_MAX ||
        (header.uncompressed_size > ORDINARY_RATIO * header.compressed_size &&
         header.uncompressed_size > pages->chunk->metadata.uncompressed_size)) {
        raise_bad_chunk(cx, pages, "a page's size is wrong");
    }
    Page page = {.kind = header.kind,
                 .contents = header.kind == PAGE_DICTIONARY ? header.dictionary
                             : header.kind == PAGE_DATA_V2  ? header.data_v2
                                                            : header.data,
                 .offset = pages->next,
                 .compressed_size = (size_t)header.compressed_size,
                 .size = (size_t)header.uncompressed_size,
                 .checksum = header.checksum,
                 .first_entry = page_end(&pages->page)};
    pages->next += header.compressed_size;
    return page;
}

bool pages_next(Context *cx, Pages *pages) {
    int64_t left = pages->chunk->metadata.values - page_end(&pages->page);
    while (left > 0) {
        Page page = take_page(cx, pages);
        int64_t entries = page.contents.values;
        if (page.kind == PAGE_DICTIONARY) {
            if (page.first_entry > 0 || (uint64_t)entries > INT32_MAX ||
                (pages->dictionary.offset && pages->dictionary.offset != page.offset)) {
                raise_bad_chunk(cx, pages, "a dictionary is damaged or out of place");
            }
            pages->dictionary = page;
        } else if (page.kind == PAGE_DATA || page.kind == PAGE_DATA_V2) {
            if (entries < 0 || entries > MIN(left, INT32_MAX)) {
                raise_bad_chunk(cx, pages, "a page's count of values is wrong");
            }
            pages->page = page;
            return true;
        }
    }
    return false;
}

/* The page as it is stored. It lies in the window if `buffer` isn't needed. */
static Bytes read_stored(Context *cx, Pages *pages, const Page *page, Buffer *buffer) {
    Bytes stored = window_from(pages, page->offset);
    if (!stored.data || stored.size < page->compressed_size) {
        uint8_t *data = buffer_reserve(cx, buffer, page->compressed_size);
        file_read_at(cx, pages->workspace->scan->input, page->offset, page->compressed_size, data);
        stored.data = data;
    }
    stored.size = page->compressed_size;
    if (page->checksum != THRIFT_ABSENT &&
        crc32_z(0, stored.data, stored.size) != (uint32_t)page->checksum) {
        raise_bad_chunk(cx, pages, "a page doesn't match its checksum");
    }
    return stored;
}

Bytes pages_read(Context *cx, Pages *pages, const Page *page, Buffer *buffer) {
    Workspace *workspace = pages->workspace;
    int64_t codec = pages->chunk->metadata.codec;
    bool is_raw =
        codec == CODEC_NONE || (page->kind == PAGE_DATA_V2 && page->contents.is_compressed == 0);
    Bytes stored = read_stored(cx, pages, page, is_raw ? buffer : &workspace->compressed);
    if (is_raw) {
        if (stored.data != buffer->data) {
            stored.data = memcpy(buffer_reserve(cx, buffer, stored.size), stored.data, stored.size);
        }
        return stored;
    }
    /* The levels of a page of version 2 stay as they are. */
    const PageContents *contents = &page->contents;
    size_t levels_size = page->kind == PAGE_DATA_V2
                             ? (size_t)contents->repetition_size + (size_t)contents->definition_size
                             : 0;
    Bytes levels;
    if (levels_size > page->size || !bytes_take(&stored, levels_size, &levels)) {
        raise_bad_chunk(cx, pages, "a page's size is wrong");
    }
    uint8_t *body = memcpy(buffer_reserve(cx, buffer, page->size), levels.data, levels.size);
    if (page->size > levels.size &&
        !codec_decompress(cx, &workspace->codec, codec, stored, body + levels.size,
                          page->size - levels.size)) {
        raise_bad_chunk(cx, pages, string_format(cx, "a page is not valid %s", codec_name(codec)));
    }
    return (Bytes){body, page->size};
}
