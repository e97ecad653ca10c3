/* Laying out pages, chunks, indexes and the footer of a Parquet file. */
#include "support/parquet_writer.h"

#include "support/test.h"
#include "types/calendar.h"

#include <math.h>
#include <zlib.h>

typedef struct Entry {
    Value value;
    uint64_t definition, repetition;
} Entry;

typedef struct Summary {
    Value min, max;
    int64_t nulls;
} Summary;

typedef struct IndexedPage {
    Summary summary;
    int64_t offset, size, first_row;
} IndexedPage;

/* One column chunk in the making. */
typedef struct Writer {
    Context *cx;
    uint64_t *seed;
    const WrittenFile *file;
    const WrittenColumn *column;
    Text *out;
    int codec;
    bool is_v2, has_page_statistics;
    int64_t uncompressed_size;
    ARRAY(Entry) entries;
    ARRAY(Bytes) dictionary;
    ARRAY(IndexedPage) pages;
} Writer;

static bool chance(const Writer *writer, uint64_t one_in) {
    return random_below(writer->seed, one_in) == 0;
}

static unsigned width_of(uint64_t highest) { return highest ? 64 - __builtin_clzll(highest) : 0; }

/* ---- Values ---- */

static Bytes plain_bytes(const Writer *writer, Value value) {
    const WrittenColumn *column = writer->column;
    if (type_is_bytes(column->type)) {
        const char *bytes = string_data(&value.string);
        return (Bytes){(uint8_t *)string_copy_bytes(writer->cx, bytes, value.string.length),
                       value.string.length};
    }
    uint8_t *bytes = memcpy(allocate(writer->cx, 16), &value, 16);
    size_t size = column->width ? column->width : 15 + random_below(writer->seed, 2);
    if (column->physical >= PHYSICAL_BYTE_ARRAY) {
        for (size_t i = 0; i < size; i++) {
            bytes[size - 1 - i] = (uint8_t)(value.decimal >> 8 * i);
        }
    } else if (column->physical == PHYSICAL_FLOAT) {
        *(float *)bytes = (float)value.real;
    } else if (column->physical == PHYSICAL_INT96) {
        *(int64_t *)bytes = timestamp_time(value.integer) * 1000;
        *(int32_t *)(bytes + 8) = timestamp_date(value.integer) + 2440588;
    } else if (column->converted == AS_TIMESTAMP_MILLIS) {
        *(int64_t *)bytes = value.integer / 1000;
    }
    return (Bytes){bytes, size};
}

static void add_entries(Writer *writer, Value value, unsigned depth, uint64_t repetition) {
    uint64_t definition = 2 * depth + (!value.is_null && !writer->column->required);
    bool is_list = depth < writer->column->depth && !value.is_null;
    if (!is_list || value.array.count == 0) {
        PUSH(writer->cx, writer->entries,
             (Entry){is_list ? value_null() : value, definition, repetition});
    }
    for (size_t i = 0; is_list && i < value.array.count; i++) {
        add_entries(writer, value.array.items[i], depth + 1, i == 0 ? repetition : depth + 1);
    }
}

static uint64_t code_of(Writer *writer, Bytes value) {
    for (size_t code = 0; code < writer->dictionary.count; code++) {
        Bytes entry = writer->dictionary.items[code];
        if (entry.size == value.size && memcmp(entry.data, value.data, value.size) == 0) {
            return code;
        }
    }
    PUSH(writer->cx, writer->dictionary, value);
    return writer->dictionary.count - 1;
}

/* ---- Statistics ---- */

static Summary summarize(const Writer *writer, size_t from, size_t to) {
    Type type = writer->column->type;
    Summary summary = {value_null(), value_null(), 0};
    for (size_t i = from; i < to; i++) {
        Value value = writer->entries.items[i].value;
        summary.nulls += value.is_null;
        if (!value.is_null && !(type_is_floating(type) && isnan(value.real))) {
            if (summary.min.is_null || value_compare(type, value, summary.min) < 0) {
                summary.min = value;
            }
            if (value_compare(type, value, summary.max) > 0) {
                summary.max = value;
            }
        }
    }
    return summary;
}

/* A long string is cut short, and as a maximum it is then rounded up. */
static Bytes bound_bytes(const Writer *writer, Value value, bool is_max) {
    enum { KEPT = 8 };
    if (value.is_null) {
        return string_bytes("");
    }
    Bytes bytes = plain_bytes(writer, value);
    if (writer->column->type.kind == TYPE_STRING && bytes.size > KEPT) {
        bytes.size = KEPT;
        ((uint8_t *)bytes.data)[KEPT - 1] += is_max;
    }
    return bytes;
}

static void put_statistics(const Writer *writer, Text *out, int id, Summary summary) {
    put_struct(out, id);
    if (!chance(writer, 4)) {
        put_i64(out, 3, summary.nulls);
    }
    if (!summary.min.is_null) {
        put_bytes(out, 5, bound_bytes(writer, summary.max, true));
        put_bytes(out, 6, bound_bytes(writer, summary.min, false));
    }
    put_end(out);
}

/* Adds the two indexes to the file, and their places to the chunk's entry in the footer. */
static void put_indexes(const Writer *writer, Text *footer) {
    Text *out = writer->out;
    const IndexedPage *pages = writer->pages.items;
    size_t count = writer->pages.count;
    size_t start = out->length;
    put_list(out, 1, PUT_STRUCT, count);
    for (size_t i = 0; i < count; i++) {
        put_i64(out, 1, pages[i].offset);
        put_i32(out, 2, pages[i].size);
        put_i64(out, 3, pages[i].first_row);
        put_end(out);
    }
    put_end(out);
    put_i64(footer, 4, (int64_t)start);
    put_i32(footer, 5, (int64_t)(out->length - start));

    start = out->length;
    put_list(out, 1, PUT_BOOLEAN, count);
    for (size_t i = 0; i < count; i++) {
        put_boolean(out, 0, pages[i].summary.min.is_null);
    }
    for (int is_max = 0; is_max < 2; is_max++) {
        put_list(out, 2 + is_max, PUT_BYTES, count);
        for (size_t i = 0; i < count; i++) {
            Summary summary = pages[i].summary;
            put_bytes(out, 0, bound_bytes(writer, is_max ? summary.max : summary.min, is_max));
        }
    }
    put_i32(out, 4, 0);
    put_list(out, 5, PUT_I64, count);
    for (size_t i = 0; i < count; i++) {
        put_i64(out, 0, pages[i].summary.nulls);
    }
    put_end(out);
    put_i64(footer, 6, (int64_t)start);
    put_i32(footer, 7, (int64_t)(out->length - start));
}

/* ---- Pages ---- */

/* `contents` is the header's struct for this kind of page. `levels` are not compressed. */
static void put_page(Writer *writer, Text *out, int kind, const Text *contents, Bytes levels,
                     Bytes body) {
    Text stored = text_make(writer->cx);
    put_raw(&stored, levels);
    put_raw(&stored, compress_page(writer->cx, writer->codec, body));
    size_t start = out->length;
    put_i32(out, 1, kind);
    put_i32(out, 2, (int64_t)(levels.size + body.size));
    put_i32(out, 3, (int64_t)stored.length);
    if (writer->file->checksums) {
        put_i32(out, 4, (int32_t)crc32_z(0, text_bytes(&stored).data, stored.length));
    }
    put_struct(out, 5 + kind);
    put_raw(out, text_bytes(contents));
    put_end(out);
    put_end(out);
    writer->uncompressed_size += (int64_t)(out->length - start + levels.size + body.size);
    put_raw(out, text_bytes(&stored));
}

static int pick_coding(const Writer *writer) {
    static const int codings[][2] = {
        [PHYSICAL_BOOLEAN] = {CODING_RLE, CODING_PLAIN},
        [PHYSICAL_INT32] = {CODING_DELTA_BINARY_PACKED, CODING_BYTE_STREAM_SPLIT},
        [PHYSICAL_INT64] = {CODING_DELTA_BINARY_PACKED, CODING_BYTE_STREAM_SPLIT},
        [PHYSICAL_FLOAT] = {CODING_PLAIN, CODING_BYTE_STREAM_SPLIT},
        [PHYSICAL_DOUBLE] = {CODING_PLAIN, CODING_BYTE_STREAM_SPLIT},
        [PHYSICAL_BYTE_ARRAY] = {CODING_DELTA_BYTE_ARRAY, CODING_DELTA_LENGTH_BYTE_ARRAY},
        [PHYSICAL_FIXED_BYTES] = {CODING_DELTA_BYTE_ARRAY, CODING_BYTE_STREAM_SPLIT},
    };
    return chance(writer, 2) ? CODING_PLAIN : codings[writer->column->physical][chance(writer, 2)];
}

/* Returns the size of the levels. */
static int64_t put_levels(const Writer *writer, Text *out, int coding, const uint64_t *levels,
                          size_t count, unsigned highest) {
    Text encoded = text_make(writer->cx);
    if (highest > 0 && coding == CODING_RLE) {
        encode_runs(&encoded, writer->seed, levels, count, width_of(highest));
        (writer->is_v2 ? put_raw : put_sized)(out, text_bytes(&encoded));
    } else {
        encode_legacy_levels(out, levels, count, width_of(highest));
    }
    return (int64_t)encoded.length;
}

static void put_values(Writer *writer, Text *out, int coding, size_t from, size_t to) {
    ARRAY(Bytes) values = {};
    ARRAY(uint64_t) codes = {};
    for (size_t i = from; i < to; i++) {
        if (!writer->entries.items[i].value.is_null) {
            PUSH(writer->cx, values, plain_bytes(writer, writer->entries.items[i].value));
        }
    }
    if (coding != CODING_RLE_DICTIONARY) {
        encode_values(out, writer->seed, coding, writer->column->physical, values.items,
                      values.count);
        return;
    }
    for (size_t i = 0; i < values.count; i++) {
        PUSH(writer->cx, codes, code_of(writer, values.items[i]));
    }
    unsigned width = width_of(MAX(writer->dictionary.count, 1) - 1);
    width += chance(writer, 2) ? random_below(writer->seed, 33 - width) : 0;
    text_add_char(out, (char)width);
    encode_runs(out, writer->seed, codes.items, codes.count, width);
}

static void put_data_page(Writer *writer, Text *out, int coding, size_t from, size_t to) {
    Context *cx = writer->cx;
    size_t count = to - from;
    uint64_t *repetitions = NEW_ARRAY(cx, uint64_t, count);
    uint64_t *definitions = NEW_ARRAY(cx, uint64_t, count);
    int64_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        repetitions[i] = writer->entries.items[from + i].repetition;
        definitions[i] = writer->entries.items[from + i].definition;
        rows += repetitions[i] == 0;
    }
    unsigned depth = writer->column->depth;
    int level_coding = !writer->is_v2 && chance(writer, 8) ? CODING_BIT_PACKED : CODING_RLE;
    Text levels = text_make(cx);
    Text body = text_make(cx);
    Text *levels_out = writer->is_v2 ? &levels : &body;
    int64_t repetition_size =
        put_levels(writer, levels_out, level_coding, repetitions, count, depth);
    int64_t definition_size = put_levels(writer, levels_out, level_coding, definitions, count,
                                         2 * depth + !writer->column->required);
    put_values(writer, &body, coding, from, to);

    IndexedPage page = {summarize(writer, from, to), (int64_t)out->length, 0, (int64_t)from};
    int64_t v1[] = {(int64_t)count, coding, level_coding, level_coding};
    int64_t v2[] = {(int64_t)count, page.summary.nulls, rows,
                    coding,         definition_size,    repetition_size};
    Text contents = text_make(cx);
    for (size_t i = 0; i < (writer->is_v2 ? COUNT_OF(v2) : COUNT_OF(v1)); i++) {
        put_i32(&contents, (int)i + 1, writer->is_v2 ? v2[i] : v1[i]);
    }
    if (writer->has_page_statistics) {
        put_statistics(writer, &contents, writer->is_v2 ? 8 : 5, page.summary);
    }
    put_page(writer, out, writer->is_v2 ? PAGE_DATA_V2 : PAGE_DATA, &contents, text_bytes(&levels),
             text_bytes(&body));
    page.size = (int64_t)out->length - page.offset;
    PUSH(cx, writer->pages, page);
}

/* Returns the offset of the first data page. */
static size_t put_pages(Writer *writer) {
    size_t count = writer->entries.count;
    bool has_dictionary = writer->column->physical != PHYSICAL_BOOLEAN && chance(writer, 2);
    size_t dictionary_limit = chance(writer, 2) ? 20 : 150;
    Text data = text_make(writer->cx);
    for (size_t from = 0, to = 0; from < count; from = to) {
        to = from + 1 + random_below(writer->seed, writer->file->page_entries);
        while (to > count ||
               (to < count && writer->is_v2 && writer->entries.items[to].repetition)) {
            to = MIN(to + 1, count);
        }
        bool has_codes = has_dictionary && writer->dictionary.count < dictionary_limit;
        put_data_page(writer, &data, has_codes ? CODING_RLE_DICTIONARY : pick_coding(writer), from,
                      to);
    }
    if (has_dictionary) {
        Text contents = text_make(writer->cx);
        Text body = text_make(writer->cx);
        put_i32(&contents, 1, (int64_t)writer->dictionary.count);
        put_i32(&contents, 2, CODING_PLAIN);
        encode_values(&body, writer->seed, CODING_PLAIN, writer->column->physical,
                      writer->dictionary.items, writer->dictionary.count);
        put_page(writer, writer->out, PAGE_DICTIONARY, &contents, string_bytes(""),
                 text_bytes(&body));
    }
    for (size_t i = 0; i < writer->pages.count; i++) {
        writer->pages.items[i].offset += (int64_t)writer->out->length;
    }
    put_raw(writer->out, text_bytes(&data));
    return writer->out->length - data.length;
}

/* ---- The file ---- */

static void put_chunk(Writer writer, Text *footer, size_t from, size_t to) {
    static const int codecs[] = {CODEC_NONE, CODEC_NONE, CODEC_SNAPPY, CODEC_SNAPPY,
                                 CODEC_GZIP, CODEC_LZ4,  CODEC_ZSTD,   CODEC_LZ4_RAW};
    writer.codec = codecs[random_below(writer.seed, COUNT_OF(codecs))];
    writer.is_v2 = chance(&writer, 2);
    writer.has_page_statistics = chance(&writer, 2);
    for (size_t row = from; row < to; row++) {
        add_entries(&writer, writer.column->values[row], 0, 0);
    }
    size_t start = writer.out->length;
    size_t data_start = put_pages(&writer);
    put_i64(footer, 2, 0);
    put_struct(footer, 3);
    put_i32(footer, 1, writer.column->physical);
    put_list(footer, 2, PUT_I32, 0);
    put_list(footer, 3, PUT_BYTES, 0);
    put_i32(footer, 4, writer.codec);
    put_i64(footer, 5, (int64_t)writer.entries.count);
    put_i64(footer, 6, writer.uncompressed_size);
    put_i64(footer, 7, (int64_t)(writer.out->length - start));
    put_i64(footer, 9, (int64_t)data_start);
    if (start < data_start) {
        put_i64(footer, 11, (int64_t)start);
    }
    if (!chance(&writer, 4)) {
        put_statistics(&writer, footer, 12, summarize(&writer, 0, writer.entries.count));
    }
    put_end(footer);
    if (writer.column->depth == 0 && chance(&writer, 2)) {
        put_indexes(&writer, footer);
    }
    put_end(footer);
}

void put_schema_element(Text *footer, SchemaElement element) {
    int64_t fields[] = {[1] = element.physical,      [2] = element.length,
                        [3] = element.repetition,    [4] = -1,
                        [5] = element.children,      [6] = element.converted,
                        [7] = element.decimal.scale, [8] = element.decimal.precision};
    put_bytes(footer, 4, element.name);
    for (size_t id = 1; id < COUNT_OF(fields); id++) {
        if (fields[id] >= 0) {
            put_i32(footer, (int)id, fields[id]);
        }
    }
    put_end(footer);
}

SchemaElement schema_group(const char *name, int repetition, int converted, size_t children) {
    return (SchemaElement){.name = string_bytes(name),
                           .physical = -1,
                           .repetition = repetition,
                           .converted = converted,
                           .children = (int64_t)children};
}

static void put_schema(Text *footer, const WrittenFile *file) {
    size_t count = 1;
    for (size_t i = 0; i < file->column_count; i++) {
        count += 1 + 2 * file->columns[i].depth;
    }
    put_list(footer, 2, PUT_STRUCT, count);
    put_schema_element(footer, schema_group("root", -1, AS_NOTHING, file->column_count));
    for (size_t i = 0; i < file->column_count; i++) {
        const WrittenColumn *column = &file->columns[i];
        const char *name = column->name;
        for (unsigned depth = 0; depth < column->depth; depth++, name = "element") {
            put_schema_element(footer, schema_group(name, REPETITION_OPTIONAL, AS_LIST, 1));
            put_schema_element(footer, schema_group("list", REPETITION_REPEATED, AS_NOTHING, 1));
        }
        put_schema_element(
            footer, (SchemaElement){.name = string_bytes(name),
                                    .physical = column->physical,
                                    .length = (int64_t)column->width,
                                    .repetition = !column->required,
                                    .children = -1,
                                    .converted = column->converted,
                                    .decimal = {column->type.scale, column->type.precision}});
    }
}

void parquet_write_tail(Text *file, Bytes footer) {
    put_raw(file, footer);
    text_add_bytes(file, (const char *)&footer.size, 4);
    text_add(file, "PAR1");
}

Text parquet_write(Context *cx, uint64_t *seed, const WrittenFile *file) {
    Text out = text_make(cx);
    Text footer = text_make(cx);
    text_add(&out, "PAR1");
    put_i32(&footer, 1, 1);
    put_schema(&footer, file);
    put_i64(&footer, 3, (int64_t)file->rows);
    put_list(&footer, 4, PUT_STRUCT, (file->rows + file->group_rows - 1) / file->group_rows);
    for (size_t from = 0; from < file->rows; from += file->group_rows) {
        size_t to = MIN(from + file->group_rows, file->rows);
        put_list(&footer, 1, PUT_STRUCT, file->column_count);
        for (size_t i = 0; i < file->column_count; i++) {
            put_chunk(
                (Writer){
                    .cx = cx, .seed = seed, .file = file, .column = &file->columns[i], .out = &out},
                &footer, from, to);
        }
        put_i64(&footer, 2, 0);
        put_i64(&footer, 3, (int64_t)(to - from));
        put_end(&footer);
    }
    put_list(&footer, 7, PUT_STRUCT, file->column_count);
    for (size_t i = 0; i < file->column_count; i++) {
        put_struct(&footer, COLUMN_ORDER_BY_TYPE);
        put_end(&footer);
        put_end(&footer);
    }
    put_end(&footer);
    parquet_write_tail(&out, text_bytes(&footer));
    return out;
}
