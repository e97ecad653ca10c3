/* From the tree of a Parquet schema to columns. A column can be read if it is one leaf within any
 * number of lists; structs and maps become TYPE_UNSUPPORTED. */
#include "storage/parquet/file.h"

#include <jansson.h>

enum { CONVERTED_LIST = 3, MAX_LISTS = 100 }; /* so that a level fits a byte */

static bool is_leaf(const SchemaElement *element) {
    return element->children <= 0 && element->physical != THRIFT_ABSENT;
}

/* The index after the subtree at `at`, whose leaves it counts; 0 if the schema ends within it. */
static size_t pass_subtree(const Footer *footer, size_t at, size_t *leaf_count) {
    for (size_t pending = 1; pending > 0; at++) {
        if (at == footer->schema.count ||
            footer->schema.items[at].children > (int64_t)footer->schema.count) {
            return 0;
        }
        pending = pending - 1 + (size_t)MAX(footer->schema.items[at].children, 0);
        *leaf_count += is_leaf(&footer->schema.items[at]);
    }
    return at;
}

/* An only child follows its parent. */
static bool is_list(const SchemaElement *group) {
    return (group->logical.kind == LOGICAL_LIST || group->converted == CONVERTED_LIST) &&
           group->children == 1 && group[1].repetition == REPETITION_REPEATED;
}

/* In the standard form, a list's repeated field wraps its item. In older ones it is the item. */
static bool wraps_its_item(const SchemaElement *list) {
    const SchemaElement *repeated = list + 1;
    Bytes suffix = repeated->name;
    Bytes stem;
    bool is_tuple = bytes_take(&suffix, list->name.size, &stem) && bytes_are(suffix, "_tuple") &&
                    memcmp(stem.data, list->name.data, stem.size) == 0;
    return repeated->children == 1 && repeated[1].repetition != REPETITION_REPEATED &&
           !bytes_are(repeated->name, "array") && !is_tuple;
}

/* Goes down through lists, and notes their levels. NULL if it meets any other group. */
static const SchemaElement *find_leaf(Context *cx, const SchemaElement *field, Leaf *leaf) {
    uint8_t empty_levels[MAX_LISTS];
    for (bool is_wrapper = false;; field++) {
        if (field->repetition == REPETITION_REPEATED) {
            if (leaf->depth == MAX_LISTS) {
                return nullptr;
            }
            empty_levels[leaf->depth++] = (uint8_t)leaf->max_definition++;
        } else if (field->repetition == REPETITION_OPTIONAL) {
            leaf->max_definition++;
        } else if (field->repetition != REPETITION_REQUIRED) {
            return nullptr;
        }
        if (is_leaf(field)) {
            leaf->empty_levels = memcpy(allocate(cx, leaf->depth), empty_levels, leaf->depth);
            return field;
        }
        if (!is_wrapper && !is_list(field)) {
            return nullptr;
        }
        is_wrapper = !is_wrapper && wraps_its_item(field);
    }
}

/* ---- What Spark notes in the files that it writes ---- */

static const KeyValue *find_property(const Footer *footer, const char *key) {
    for (size_t i = 0; i < footer->properties.count; i++) {
        if (bytes_are(footer->properties.items[i].key, key)) {
            return &footer->properties.items[i];
        }
    }
    return nullptr;
}

/* Spark changed its calendar in 3.0, and for INT96 in 3.1. It marks later files in the old one. */
static bool is_julian(const Footer *footer, const Leaf *leaf) {
    const KeyValue *version =
        type_is_datetime(leaf->type) ? find_property(footer, "org.apache.spark.version") : nullptr;
    if (!version) {
        return false;
    }
    if (bytes_start_with(version->value, "2.")) {
        return true;
    }
    return leaf->physical == PHYSICAL_INT96
               ? bytes_start_with(version->value, "3.0.") ||
                     find_property(footer, "org.apache.spark.legacyINT96")
               : find_property(footer, "org.apache.spark.legacyDateTime") != nullptr;
}

static void free_json(void *json) { json_decref(json); }

/* The fields of Spark's own schema, or NULL. */
static const json_t *spark_fields(Context *cx, const Footer *footer) {
    const KeyValue *schema = find_property(footer, "org.apache.spark.sql.parquet.row.metadata");
    if (!schema || !schema->value.data) {
        return nullptr;
    }
    json_error_t error;
    json_t *root = json_loadb((const char *)schema->value.data, schema->value.size, 0, &error);
    if (!root && json_error_code(&error) == json_error_out_of_memory) {
        raise_error(cx, "OUT_OF_MEMORY", "There is no memory left to read a Parquet schema.");
    }
    arena_defer(cx, cx->arena, free_json, root);
    return json_object_get(root, "fields");
}

/* Spark stores an interval as a bare integer, and tells the type only in its own schema. */
static void restore_interval(Context *cx, const json_t *field, Leaf *leaf) {
    const json_t *type = json_object_get(field, "type");
    for (unsigned i = 0; i < leaf->depth; i++) {
        type = json_object_get(type, "elementType");
    }
    const char *name = json_string_value(type);
    if (!name || strncmp(name, "interval ", strlen("interval ")) != 0) {
        return;
    }
    for (IntervalUnit first = UNIT_YEAR; first <= UNIT_SECOND; first++) {
        TypeKind stored = first <= UNIT_MONTH ? TYPE_INT : TYPE_BIGINT;
        IntervalUnit end = first <= UNIT_MONTH ? UNIT_MONTH : UNIT_SECOND;
        for (IntervalUnit last = first; last <= end && leaf->type.kind == stored; last++) {
            if (strcmp(name, type_name(cx, type_interval(first, last))) == 0) {
                leaf->type = type_interval(first, last);
            }
        }
    }
}

/* ---- Columns ---- */

static Type read_column(Context *cx, const Footer *footer, const SchemaElement *field,
                        const json_t *spark_field, Leaf *leaf) {
    const SchemaElement *element = find_leaf(cx, field, leaf);
    if (!element) {
        return type_of(TYPE_UNSUPPORTED);
    }
    parquet_choose_type(cx, element, leaf);
    parquet_judge_statistics(footer, element, leaf);
    restore_interval(cx, spark_field, leaf);
    leaf->is_julian = is_julian(footer, leaf);
    Type type = leaf->type;
    for (unsigned i = 0; i < leaf->depth && type.kind != TYPE_UNSUPPORTED; i++) {
        type = type_array_of(type);
    }
    return type;
}

void parquet_read_schema(Context *cx, const char *path, ParquetFile *file) {
    const Footer *footer = &file->footer;
    size_t end = pass_subtree(footer, 0, &file->leaf_count);
    if (end == 0 || end != footer->schema.count) {
        raise_bad_file(cx, path, "the schema in its footer is damaged");
    }
    file->column_count = (size_t)MAX(footer->schema.items[0].children, 0);
    file->columns = NEW_ARRAY(cx, TableColumn, file->column_count);
    file->leaves = NEW_ARRAY(cx, Leaf, file->column_count);
    const json_t *fields = spark_fields(cx, footer);
    for (size_t i = 0, at = 1, leaves = 0; i < file->column_count; i++) {
        const SchemaElement *field = &footer->schema.items[at];
        Leaf *leaf = &file->leaves[i];
        leaf->name = string_copy_bytes(cx, (const char *)field->name.data, field->name.size);
        leaf->index = leaves;
        file->columns[i] =
            (TableColumn){.name = leaf->name,
                          .type = read_column(cx, footer, field, json_array_get(fields, i), leaf),
                          .nullable = true};
        at = pass_subtree(footer, at, &leaves);
    }
}
