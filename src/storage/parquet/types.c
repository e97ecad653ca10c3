/* The SQL type of each leaf of a Parquet schema: Spark's, wherever Spark reads the leaf. */
#include "base/settings.h"
#include "storage/parquet/file.h"

// clang-format off
#define INTEGER(bits, is_signed) {LOGICAL_INTEGER, .integer = {bits, is_signed}}

/* The logical type that each of the older "converted" types stands for. */
static const LogicalType converted_types[] = {
    [0] = {.kind = LOGICAL_STRING},
    [4] = {.kind = LOGICAL_ENUM},
    [5] = {.kind = LOGICAL_DECIMAL},
    [6] = {.kind = LOGICAL_DATE},
    [7] = {LOGICAL_TIME, .time = {true, RESOLUTION_MILLIS}},
    [8] = {LOGICAL_TIME, .time = {true, RESOLUTION_MICROS}},
    [9] = {LOGICAL_TIMESTAMP, .timestamp = {true, RESOLUTION_MILLIS}},
    [10] = {LOGICAL_TIMESTAMP, .timestamp = {true, RESOLUTION_MICROS}},
    [11] = INTEGER(8, false), INTEGER(16, false), INTEGER(32, false), INTEGER(64, false),
    [15] = INTEGER(8, true), INTEGER(16, true), INTEGER(32, true), INTEGER(64, true),
    [19] = {.kind = LOGICAL_JSON},
    [20] = {.kind = LOGICAL_BSON},
    [21] = {.kind = LOGICAL_INTERVAL},
};
// clang-format on

typedef struct Reading {
    Type type;
    Conversion conversion;
} Reading;

static const Reading unsupported = {.type = {.kind = TYPE_UNSUPPORTED}};

static const struct {
    size_t width;
    TypeKind kind;
    Conversion conversion;
} physical_types[] = {
    [PHYSICAL_BOOLEAN] = {1, TYPE_BOOLEAN, CONVERT_NONE},
    [PHYSICAL_INT32] = {4, TYPE_INT, CONVERT_NONE},
    [PHYSICAL_INT64] = {8, TYPE_BIGINT, CONVERT_NONE},
    [PHYSICAL_INT96] = {12, TYPE_TIMESTAMP, CONVERT_INT96},
    [PHYSICAL_FLOAT] = {4, TYPE_FLOAT, CONVERT_NONE},
    [PHYSICAL_DOUBLE] = {8, TYPE_DOUBLE, CONVERT_NONE},
    [PHYSICAL_BYTE_ARRAY] = {0, TYPE_BINARY, CONVERT_BYTES},
    [PHYSICAL_FIXED_BYTES] = {0, TYPE_BINARY, CONVERT_BYTES},
};

static LogicalType annotation_of(const SchemaElement *element) {
    bool is_known = element->logical.kind >= 1 && element->logical.kind <= LOGICAL_FLOAT16;
    if (is_known || (uint64_t)element->converted >= COUNT_OF(converted_types)) {
        return element->logical;
    }
    LogicalType logical = converted_types[element->converted];
    logical.decimal = element->decimal;
    logical.decimal.scale = MAX(element->decimal.scale, 0);
    return logical;
}

static Reading reading_if(bool is_valid, TypeKind kind, Conversion conversion) {
    return is_valid ? (Reading){type_of(kind), conversion} : unsupported;
}

static Reading from_signed(const Leaf *leaf, Type type) {
    bool is_same = layout_size(type_layout(type)) == leaf->width;
    return (Reading){type, is_same ? CONVERT_NONE : CONVERT_SIGNED};
}

/* An unsigned integer takes the next larger type. */
static Reading read_integer(const Leaf *leaf, IntegerAnnotation integer) {
    const Type types[] = {type_of(TYPE_TINYINT), type_of(TYPE_SMALLINT), type_of(TYPE_INT),
                          type_of(TYPE_BIGINT), type_decimal(20, 0)};
    for (int rank = 0; rank < 4; rank++) {
        Physical physical = rank == 3 ? PHYSICAL_INT64 : PHYSICAL_INT32;
        if (integer.bits == 8 << rank && leaf->physical == physical) {
            return integer.is_signed ? from_signed(leaf, types[rank])
                                     : (Reading){types[rank + 1], CONVERT_UNSIGNED};
        }
    }
    return unsupported;
}

static Reading read_decimal(const Leaf *leaf, DecimalAnnotation decimal) {
    if (decimal.precision < 1 || decimal.precision > DECIMAL_MAX_PRECISION || decimal.scale < 0 ||
        decimal.scale > decimal.precision) {
        return unsupported;
    }
    Type type = type_decimal((int)decimal.precision, (int)decimal.scale);
    if (leaf->physical == PHYSICAL_INT32 || leaf->physical == PHYSICAL_INT64) {
        return from_signed(leaf, type);
    }
    return leaf->physical >= PHYSICAL_BYTE_ARRAY ? (Reading){type, CONVERT_BIG_ENDIAN}
                                                 : unsupported;
}

static Reading read_time(bool is_valid, TimeAnnotation time, Type type) {
    static const Conversion conversions[] = {[RESOLUTION_MILLIS] = CONVERT_MILLIS,
                                             [RESOLUTION_MICROS] = CONVERT_NONE,
                                             [RESOLUTION_NANOS] = CONVERT_NANOS};
    is_valid &= time.resolution >= RESOLUTION_MILLIS && time.resolution <= RESOLUTION_NANOS;
    return is_valid ? (Reading){type, conversions[time.resolution]} : unsupported;
}

static Reading read_as(Context *cx, const Leaf *leaf, LogicalType logical) {
    Physical physical = leaf->physical;
    size_t fixed = physical == PHYSICAL_FIXED_BYTES ? leaf->width : 0;
    switch (logical.kind) {
    case LOGICAL_STRING:
    case LOGICAL_ENUM:
    case LOGICAL_JSON:
        return reading_if(physical >= PHYSICAL_BYTE_ARRAY, TYPE_STRING, CONVERT_BYTES);
    case LOGICAL_BSON:
        return reading_if(physical >= PHYSICAL_BYTE_ARRAY, TYPE_BINARY, CONVERT_BYTES);
    case LOGICAL_INTEGER:
        return read_integer(leaf, logical.integer);
    case LOGICAL_DECIMAL:
        return read_decimal(leaf, logical.decimal);
    case LOGICAL_DATE:
        return reading_if(physical == PHYSICAL_INT32, TYPE_DATE, CONVERT_NONE);
    case LOGICAL_TIME:
        return read_time(
            physical ==
                (logical.time.resolution == RESOLUTION_MILLIS ? PHYSICAL_INT32 : PHYSICAL_INT64),
            logical.time, type_interval(UNIT_HOUR, UNIT_SECOND));
    case LOGICAL_TIMESTAMP:
        return read_time(physical == PHYSICAL_INT64, logical.timestamp,
                         type_of(logical.timestamp.is_utc ? TYPE_TIMESTAMP : TYPE_TIMESTAMP_NTZ));
    case LOGICAL_UUID:
        return reading_if(fixed == 16, TYPE_STRING, CONVERT_UUID);
    case LOGICAL_INTERVAL:
        return reading_if(fixed == 12, TYPE_STRING, CONVERT_INTERVAL);
    case LOGICAL_FLOAT16:
        return reading_if(fixed == 2, TYPE_FLOAT, CONVERT_FLOAT16);
    default:
        if (physical == PHYSICAL_BYTE_ARRAY && cx->settings->parquet_binary_as_string) {
            return (Reading){type_of(TYPE_STRING), CONVERT_BYTES};
        }
        return (Reading){type_of(physical_types[physical].kind),
                         physical_types[physical].conversion};
    }
}

void parquet_choose_type(Context *cx, const SchemaElement *element, Leaf *leaf) {
    bool is_fixed = element->physical == PHYSICAL_FIXED_BYTES;
    Reading reading = unsupported;
    if ((uint64_t)element->physical < COUNT_OF(physical_types) &&
        (!is_fixed || (element->length > 0 && element->length <= INT32_MAX))) {
        leaf->physical = (Physical)element->physical;
        leaf->width = is_fixed ? (size_t)element->length : physical_types[leaf->physical].width;
        reading = read_as(cx, leaf, annotation_of(element));
    }
    leaf->type = reading.type;
    leaf->conversion = reading.conversion;
}
