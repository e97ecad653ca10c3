/* The public functions that start a frame from files or from rows. */
#include "api/builder.h"

#include "api/arrow.h"
#include "session/statements.h"

static ColumnDefinitions schema_of(Context *cx, const char *text) {
    cx->session->activity = ACTIVITY_PARSING;
    ColumnDefinitions columns = text ? parse_schema(cx, text) : (ColumnDefinitions){};
    cx->session->activity = ACTIVITY_ANALYZING;
    return columns;
}

static Node *build_read(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    const Recipe *recipe = &frame->recipe;
    ColumnDefinitions schema = schema_of(cx, recipe->detail);
    TableColumn *columns = columns_of_files(cx, schema);
    size_t count = recipe->list.count / 2;
    Options options = {.keys = NEW_ARRAY(cx, const char *, count),
                       .values = NEW_ARRAY(cx, const char *, count),
                       .count = count};
    for (size_t i = 0; i < count; i++) {
        options.keys[i] = recipe->list.items[2 * i];
        options.values[i] = recipe->list.items[2 * i + 1];
    }
    FileDefinition files = {recipe->text, recipe->format, options, columns, schema.count};
    return make_unresolved_source(cx, catalog_open_files(cx, &files));
}

planlab_frame *planlab_read(planlab_session *session, const char *format, const char *path,
                            const char *schema, planlab_list options) {
    Recipe recipe = {build_read, .text = path, .detail = schema, .format = format,
                     .list = list_of(options)};
    return frame_create(session, recipe, nullptr);
}

static Node *typed_row(Context *cx, const Node *row, ColumnDefinitions schema) {
    NodeList values = nodes_copy(cx, row->row.values.items, row->row.values.count);
    for (size_t i = 0; i < MIN(values.count, schema.count); i++) {
        Node *value = values.items[i];
        if (value->kind == NODE_LITERAL && value->literal.value.is_null &&
            schema.items[i].not_null) {
            raise_error(cx, "NOT_NULL_ASSERT_VIOLATION", "The column `%s` can't be NULL.",
                        schema.items[i].name);
        }
        if (!type_equal(value->type, schema.items[i].type)) {
            values.items[i] = make_cast(cx, value, schema.items[i].type);
        }
    }
    return make_row(cx, values);
}

static Node *build_rows(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    ColumnDefinitions schema = schema_of(cx, frame->recipe.detail);
    const char *text = frame->recipe.text;
    NodeBuilder nulls = {};
    for (size_t i = 0; i < schema.count; i++) {
        PUSH(cx, nulls,
             make_cast(cx, make_literal(cx, value_null(), type_of(TYPE_VOID)),
                       schema.items[i].type));
    }
    if (!*text && !schema.count) {
        raise_error(cx, "CANNOT_INFER_EMPTY_SCHEMA", "A frame with no rows needs a schema.");
    }
    NodeList rows = NODES(cx, make_row(cx, node_list(nulls)));
    if (*text) {
        const Node *table = phase_parse(cx, string_format(cx, "VALUES %s", text))->query;
        if (table->kind != NODE_UNRESOLVED_INLINE_TABLE) {
            raise_error(cx, "PARSE_SYNTAX_ERROR", "The rows are followed by other text.");
        }
        rows = table->unresolved_inline_table.rows;
    }
    ARRAY(const char *) names = {};
    for (size_t i = 0; i < (schema.count ? schema.count : rows.items[0]->row.values.count); i++) {
        PUSH(cx, names, schema.count ? schema.items[i].name : string_format(cx, "_%zu", i + 1));
    }
    NodeBuilder typed = {};
    FOR_EACH(row, rows) { PUSH(cx, typed, typed_row(cx, row, schema)); }
    Node *plan =
        make_unresolved_inline_table(cx, (StringList){names.items, names.count}, node_list(typed));
    return *text ? plan
                 : make_unresolved_limit(cx, make_literal(cx, value_integer(0), type_of(TYPE_INT)),
                                         plan);
}

/* Many rows become a table, so that no later call parses them again. */
static void store_many_rows(Context *cx, void *argument) {
    enum { MOST_INLINE_BYTES = 4096 };
    planlab_frame *frame = argument;
    size_t length = strlen(frame->recipe.text);
    if (length > MOST_INLINE_BYTES || !length) {
        frame_keep_rows(cx, frame, true);
    }
}

planlab_frame *planlab_create(planlab_session *session, const char *schema, const char *rows) {
    return frame_create(session, (Recipe){build_rows, .text = rows ? rows : "", .detail = schema},
                        store_many_rows);
}

typedef struct ArrowFrame {
    planlab_frame *frame;
    const char *schema;
    ArrowRows rows;
} ArrowFrame;

static void send_arrow(Context *cx, const void *rows, RowSink *sink) { arrow_send(cx, rows, sink); }

static void fill_from_arrow(Context *cx, void *argument) {
    ArrowFrame *request = argument;
    request->rows.wanted = schema_of(cx, request->schema);
    frame_fill(cx, request->frame, send_arrow, &request->rows);
}

planlab_frame *planlab_from_arrow(planlab_session *session, const char *schema,
                                  const struct ArrowSchema *types, const struct ArrowArray *batches,
                                  size_t count) {
    ArrowFrame request = {frame_create(session, (Recipe){}, nullptr), schema,
                          .rows = {types, batches, count, {}}};
    if (request.frame && !api_call(session, schema, fill_from_arrow, &request)) {
        frame_release(request.frame);
        return nullptr;
    }
    return request.frame;
}
