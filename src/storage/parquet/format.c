/* Where each field of parquet.thrift goes in the structs of format.h. */
#include "storage/parquet/format.h"

#define FIELD(kind_, type, member, ...) {THRIFT_##kind_, offsetof(type, member), __VA_ARGS__}
#define OPTIONAL(kind, type, member) FIELD(kind, type, member, .required = false)
#define REQUIRED(kind, type, member) FIELD(kind, type, member, .required = true)
#define SHAPE(type, ...)                                                                           \
    {.size = sizeof(type),                                                                         \
     .fields = (const ThriftField[]){__VA_ARGS__},                                                 \
     .field_count = COUNT_OF(((const ThriftField[]){__VA_ARGS__}))}

// clang-format off
static const ThriftStruct decimal_shape = SHAPE(DecimalAnnotation,
    [1] = REQUIRED(INTEGER, DecimalAnnotation, scale),
    [2] = REQUIRED(INTEGER, DecimalAnnotation, precision));

static const ThriftStruct time_shape = SHAPE(TimeAnnotation,
    [1] = REQUIRED(INTEGER, TimeAnnotation, is_utc),
    [2] = REQUIRED(CHOICE, TimeAnnotation, resolution));

static const ThriftStruct integer_shape = SHAPE(IntegerAnnotation,
    [1] = REQUIRED(INTEGER, IntegerAnnotation, bits),
    [2] = REQUIRED(INTEGER, IntegerAnnotation, is_signed));

static const ThriftField logical_fields[] = {
    [LOGICAL_DECIMAL] = FIELD(STRUCT, LogicalType, decimal, .members = &decimal_shape),
    [LOGICAL_TIME] = FIELD(STRUCT, LogicalType, time, .members = &time_shape),
    [LOGICAL_TIMESTAMP] = FIELD(STRUCT, LogicalType, timestamp, .members = &time_shape),
    [LOGICAL_INTEGER] = FIELD(STRUCT, LogicalType, integer, .members = &integer_shape)};

static const ThriftStruct logical_shape = {
    sizeof(LogicalType), logical_fields, COUNT_OF(logical_fields), .is_union = true};

static const ThriftStruct element_shape = SHAPE(SchemaElement,
    [1] = OPTIONAL(INTEGER, SchemaElement, physical),
    [2] = OPTIONAL(INTEGER, SchemaElement, length),
    [3] = OPTIONAL(INTEGER, SchemaElement, repetition),
    [4] = REQUIRED(BYTES, SchemaElement, name),
    [5] = OPTIONAL(INTEGER, SchemaElement, children),
    [6] = OPTIONAL(INTEGER, SchemaElement, converted),
    [7] = OPTIONAL(INTEGER, SchemaElement, decimal.scale),
    [8] = OPTIONAL(INTEGER, SchemaElement, decimal.precision),
    [10] = FIELD(STRUCT, SchemaElement, logical, .members = &logical_shape));

static const ThriftStruct statistics_shape = SHAPE(StoredStatistics,
    [1] = OPTIONAL(BYTES, StoredStatistics, signed_max),
    [2] = OPTIONAL(BYTES, StoredStatistics, signed_min),
    [3] = OPTIONAL(INTEGER, StoredStatistics, nulls),
    [4] = OPTIONAL(INTEGER, StoredStatistics, distinct),
    [5] = OPTIONAL(BYTES, StoredStatistics, max),
    [6] = OPTIONAL(BYTES, StoredStatistics, min),
    [7] = OPTIONAL(INTEGER, StoredStatistics, max_is_exact),
    [8] = OPTIONAL(INTEGER, StoredStatistics, min_is_exact),
    [9] = OPTIONAL(INTEGER, StoredStatistics, nans));

static const ThriftStruct chunk_metadata_shape = SHAPE(ChunkMetadata,
    [1] = REQUIRED(INTEGER, ChunkMetadata, physical),
    [4] = REQUIRED(INTEGER, ChunkMetadata, codec),
    [5] = REQUIRED(INTEGER, ChunkMetadata, values),
    [6] = REQUIRED(INTEGER, ChunkMetadata, uncompressed_size),
    [7] = REQUIRED(INTEGER, ChunkMetadata, compressed_size),
    [9] = REQUIRED(INTEGER, ChunkMetadata, data_offset),
    [11] = OPTIONAL(INTEGER, ChunkMetadata, dictionary_offset),
    [12] = FIELD(STRUCT, ChunkMetadata, statistics, .members = &statistics_shape));

static const ThriftStruct chunk_shape = SHAPE(ColumnChunk,
    [1] = OPTIONAL(BYTES, ColumnChunk, other_file),
    [3] = FIELD(STRUCT, ColumnChunk, metadata, &chunk_metadata_shape, .required = true),
    [4] = OPTIONAL(INTEGER, ColumnChunk, offset_index_offset),
    [5] = OPTIONAL(INTEGER, ColumnChunk, offset_index_size),
    [6] = OPTIONAL(INTEGER, ColumnChunk, column_index_offset),
    [7] = OPTIONAL(INTEGER, ColumnChunk, column_index_size),
    [8] = OPTIONAL(CHOICE, ColumnChunk, encryption));

static const ThriftStruct row_group_shape = SHAPE(RowGroup,
    [1] = FIELD(STRUCT, RowGroup, chunks, &chunk_shape, .is_list = true, .required = true),
    [3] = REQUIRED(INTEGER, RowGroup, rows));

static const ThriftStruct key_value_shape = SHAPE(KeyValue,
    [1] = REQUIRED(BYTES, KeyValue, key),
    [2] = OPTIONAL(BYTES, KeyValue, value));

const ThriftStruct footer_shape = SHAPE(Footer,
    [2] = FIELD(STRUCT, Footer, schema, &element_shape, .is_list = true, .required = true),
    [3] = REQUIRED(INTEGER, Footer, rows),
    [4] = FIELD(STRUCT, Footer, row_groups, &row_group_shape, .is_list = true, .required = true),
    [5] = FIELD(STRUCT, Footer, properties, &key_value_shape, .is_list = true),
    [6] = OPTIONAL(BYTES, Footer, created_by),
    [7] = FIELD(CHOICE, Footer, column_orders, .is_list = true));

static const ThriftStruct data_page_shape = SHAPE(PageContents,
    [1] = REQUIRED(INTEGER, PageContents, values),
    [2] = REQUIRED(INTEGER, PageContents, coding),
    [3] = REQUIRED(INTEGER, PageContents, definition_coding),
    [4] = REQUIRED(INTEGER, PageContents, repetition_coding),
    [5] = FIELD(STRUCT, PageContents, statistics, .members = &statistics_shape));

static const ThriftStruct dictionary_page_shape = SHAPE(PageContents,
    [1] = REQUIRED(INTEGER, PageContents, values),
    [2] = REQUIRED(INTEGER, PageContents, coding));

static const ThriftStruct data_page_v2_shape = SHAPE(PageContents,
    [1] = REQUIRED(INTEGER, PageContents, values),
    [3] = REQUIRED(INTEGER, PageContents, rows),
    [4] = REQUIRED(INTEGER, PageContents, coding),
    [5] = REQUIRED(INTEGER, PageContents, definition_size),
    [6] = REQUIRED(INTEGER, PageContents, repetition_size),
    [7] = OPTIONAL(INTEGER, PageContents, is_compressed),
    [8] = FIELD(STRUCT, PageContents, statistics, .members = &statistics_shape));

const ThriftStruct page_header_shape = SHAPE(PageHeader,
    [1] = REQUIRED(INTEGER, PageHeader, kind),
    [2] = REQUIRED(INTEGER, PageHeader, uncompressed_size),
    [3] = REQUIRED(INTEGER, PageHeader, compressed_size),
    [4] = OPTIONAL(INTEGER, PageHeader, checksum),
    [5] = FIELD(STRUCT, PageHeader, data, .members = &data_page_shape),
    [7] = FIELD(STRUCT, PageHeader, dictionary, .members = &dictionary_page_shape),
    [8] = FIELD(STRUCT, PageHeader, data_v2, .members = &data_page_v2_shape));

static const ThriftStruct page_location_shape = SHAPE(PageLocation,
    [3] = REQUIRED(INTEGER, PageLocation, first_row));

const ThriftStruct offset_index_shape = SHAPE(OffsetIndex,
    [1] = FIELD(STRUCT, OffsetIndex, pages, &page_location_shape, .is_list = true));

const ThriftStruct column_index_shape = SHAPE(ColumnIndex,
    [1] = FIELD(INTEGER, ColumnIndex, only_nulls, .is_list = true),
    [2] = FIELD(BYTES, ColumnIndex, mins, .is_list = true),
    [3] = FIELD(BYTES, ColumnIndex, maxes, .is_list = true),
    [5] = FIELD(INTEGER, ColumnIndex, nulls, .is_list = true),
    [8] = FIELD(INTEGER, ColumnIndex, nans, .is_list = true));
// clang-format on
