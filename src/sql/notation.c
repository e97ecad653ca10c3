/* One node on one line, by filling in its `shows` template. A user's rule may have made the node,
 * so nothing is assumed of its fields beyond their types. */
#include "sql/notation.h"

#include "sql/pushed_filter.h"
#include "tree/properties.h"
#include "types/function.h"
#include "types/table.h"

enum {
    MOST_ITEMS = 100,         /* of a list */
    LONGEST_LINE = 64 * 1024, /* shared subtrees can make an expression's text vast */
};

typedef struct Printer {
    Text *text;
    Notation *notation;
    size_t start; /* of the line */
    int binding;  /* how tightly the operator around the next node binds; 0 if there is none */
} Printer;

typedef struct Slice {
    const char *start;
    size_t length;
} Slice;

static void add_node(Printer *printer, Node *node);

/* The words are so short that a loop beats a call of strncmp. */
static inline bool slice_is(Slice slice, const char *word) {
    size_t same = 0;
    while (same < slice.length && word[same] == slice.start[same]) {
        same++;
    }
    return same == slice.length && word[same] == '\0';
}

static void add_name(Text *text, const char *name) { text_add_printable(text, name, strlen(name)); }

static void add_column(Printer *printer, int64_t id, const char *name) {
    Notation *notation = printer->notation;
    if (notation->column_text) {
        add_name(printer->text,
                 notation->column_text(printer->text->cx, notation->argument, id, name));
        return;
    }
    add_name(printer->text, name);
    text_add_char(printer->text, '#');
    text_add_int(printer->text, id);
}

static void add_value(Text *text, Type type, Value value, bool quoted) {
    if (value.is_null) {
        text_add(text, "null");
    } else if (type.kind == TYPE_BINARY) {
        text_add(text, "0x");
        for (size_t i = 0; i < value.string.length; i++) {
            text_format(text, "%02X", (unsigned char)string_data(&value.string)[i]);
        }
    } else if (type.kind == TYPE_STRING) {
        text_repeat(text, '\'', quoted);
        text_add_printable(text, string_data(&value.string), value.string.length);
        text_repeat(text, '\'', quoted);
    } else if (type.kind == TYPE_ARRAY) {
        text_add_char(text, '[');
        for (size_t i = 0; i < value.array.count; i++) {
            text_repeat(text, ',', i > 0);
            add_value(text, type_element(type), value.array.items[i], quoted);
        }
        text_add_char(text, ']');
    } else {
        value_format(text, type, value);
    }
}

const char *value_text(Context *cx, Type type, Value value) {
    Text text = text_make(cx);
    add_value(&text, type, value, false);
    return text_string(&text);
}

static bool is_operator_call(const Node *node) {
    const char *sign = node->kind == NODE_CALL ? node->call.function->operator : nullptr;
    return sign && (node->call.args.count == 1 || node->call.args.count == 2);
}

static void add_call(Printer *printer, Node *call) {
    NodeList args = call->call.args;
    const char *sign = call->call.function->operator;
    if (args.count == 1) {
        text_add(printer->text, sign);
        add_node(printer, args.items[0]);
        return;
    }
    text_add_char(printer->text, '(');
    add_node(printer, args.items[0]);
    text_format(printer->text, " %s ", sign);
    add_node(printer, args.items[1]);
    text_add_char(printer->text, ')');
}

/* ---- Lists of nodes, in the styles that a template can ask for ---- */

static void add_named(Printer *printer, Node *named) {
    add_node(printer, column_of(printer->text->cx, named));
}

static void add_bare(Printer *printer, Node *named) { add_node(printer, definition_of(named)); }

static void add_left(Printer *printer, Node *key) {
    add_node(printer, is_comparison(key) ? key->comparison.left : key);
}

static void add_right(Printer *printer, Node *key) {
    add_node(printer, is_comparison(key) ? key->comparison.right : key);
}

static void add_pushed(Printer *printer, Node *cond) { pushed_filter_add(printer->text, cond); }

static void add_typed(Printer *printer, Node *column) {
    add_name(printer->text, column->column.name);
    text_add_char(printer->text, ':');
    text_add(printer->text, type_name(printer->text->cx, column->type));
}

static const struct ListStyle {
    const char *name, *separator;
    void (*add_item)(Printer *, Node *);
} list_styles[] = {
    {"", ", ", add_node},       {"commas", ",", add_node},  {"spaces", " ", add_node},
    {"and", " AND ", add_node}, {"names", ", ", add_named}, {"bare", ", ", add_bare},
    {"left", ", ", add_left},   {"right", ", ", add_right}, {"pushed", ", ", add_pushed},
    {"schema", ",", add_typed},
};

static bool is_partition_column(const Node *scan, size_t position) {
    IntList ordinals = scan->table_scan.ordinals;
    return position < ordinals.count &&
           table_is_partition(scan->table_scan.table, ordinals.items[position]);
}

/* Those that the style shows: a source is handed only some filters, and reads no partition column.
 */
static NodeList shown_items(Context *cx, Node *holder, NodeList items, Slice style) {
    bool pushed = slice_is(style, "pushed");
    if (!pushed && !(slice_is(style, "schema") && is_table_scan(holder))) {
        return items;
    }
    NodeBuilder shown = {};
    for (size_t i = 0; i < items.count; i++) {
        if (pushed ? is_pushed_filter(items.items[i]) : !is_partition_column(holder, i)) {
            PUSH(cx, shown, items.items[i]);
        }
    }
    return node_list(shown);
}

static void add_nodes(Printer *printer, Node *holder, NodeList items, Slice name) {
    Text *text = printer->text;
    const struct ListStyle *style = list_styles;
    while (style < list_styles + COUNT_OF(list_styles) - 1 && !slice_is(name, style->name)) {
        style++;
    }
    items = name.length ? shown_items(text->cx, holder, items, name) : items;
    size_t shown = MIN(items.count, (size_t)MOST_ITEMS);
    bool nests = slice_is(name, "and") && shown > 1 && !printer->notation->plain;
    bool is_struct = slice_is(name, "schema");

    if (is_struct) {
        text_add(text, "struct<");
    }
    if (nests) {
        text_repeat(text, '(', shown - 1);
    }
    for (size_t i = 0; i < shown; i++) {
        for (const char *at = style->separator; i > 0 && *at; at++) {
            text_add_char(text, *at);
        }
        style->add_item(printer, items.items[i]);
        if (nests && i > 0) {
            text_add_char(text, ')');
        }
    }
    if (shown < items.count) {
        text_format(text, "%s... %zu more", style->separator, items.count - shown);
    }
    if (is_struct) {
        text_add_char(text, '>');
    }
}

/* ---- Other fields ---- */

/* A sample table reads the same wherever planlab is installed. */
static const char *location_of(const Table *table) {
    const char *sample =
        table->location ? strstr(table->location, "/share/planlab/samples/") : nullptr;
    return sample ? sample + strlen("/share/planlab/") : table->location;
}

static void add_opaque(Printer *printer, const FieldSchema *field, const void *value, Slice style) {
    if (strcmp(field->type_name, "Function") == 0) {
        text_add(printer->text, ((const Function *)value)->name);
    } else if (strcmp(field->type_name, "Table") == 0) {
        const Table *table = value;
        const char *part = slice_is(style, "format")     ? table->format
                           : slice_is(style, "location") ? location_of(table)
                                                         : table->name;
        add_name(printer->text, part ? part : "");
    }
}

static void add_item(Printer *printer, Node *holder, const FieldSchema *field, const void *value,
                     Slice style) {
    Text *text = printer->text;
    switch (field->kind) {
    case FIELD_BOOL:
        text_add(text, *(const bool *)value ? "true" : "false");
        break;
    case FIELD_INT:
        text_add_int(text, *(const int64_t *)value);
        break;
    case FIELD_FLOAT:
        text_format(text, "%g", *(const double *)value);
        break;
    case FIELD_STRING:
        add_name(text, *(const char *const *)value ? *(const char *const *)value : "");
        break;
    case FIELD_TYPE:
        text_add(text, type_name(text->cx, *(const Type *)value));
        break;
    case FIELD_ENUM:
        text_add(text, field->values[*(const int *)value]);
        break;
    case FIELD_VALUE:
        add_value(text, holder->type, *(const Value *)value, printer->notation->plain);
        break;
    default:
        add_opaque(printer, field, *(const void *const *)value, style);
    }
}

static void add_field(Printer *printer, Node *node, const FieldSchema *field, Slice style) {
    Text *text = printer->text;
    const void *value = node_field(node, field);
    if (field->kind == FIELD_PLAN) {
        FOR_EACH(plan, node_field_nodes(node, field)) {
            PUSH(text->cx, printer->notation->subqueries, plan);
            text_format(text, "#%zu", printer->notation->subqueries.count);
        }
    } else if (field->kind == FIELD_EXPR && !field->is_list && !style.length) {
        add_node(printer, *(Node *const *)value);
    } else if (field->kind == FIELD_EXPR) {
        add_nodes(printer, node, node_field_nodes(node, field), style);
    } else if (!field->is_list) {
        add_item(printer, node, field, value, style);
    } else { /* all lists are laid out alike */
        const IntList *list = value;
        size_t size = field->kind == FIELD_TYPE ? sizeof(Type) : sizeof(int64_t);
        for (size_t i = 0; i < list->count; i++) {
            text_add(text, i == 0 ? "" : slice_is(style, "dots") ? "." : ", ");
            add_item(printer, node, field, (const char *)list->items + i * size, style);
        }
    }
}

static bool field_is_set(const Node *node, const FieldSchema *field) {
    const void *value = node_field(node, field);
    if (field->is_list) {
        return ((const NodeList *)value)->count > 0;
    }
    switch (field->kind) {
    case FIELD_BOOL:
        return *(const bool *)value;
    case FIELD_INT:
        return *(const int64_t *)value != 0;
    case FIELD_ENUM:
        return *(const int *)value != 0;
    case FIELD_STRING:
        return *(const char *const *)value && **(const char *const *)value;
    default:
        return true;
    }
}

/* ---- Templates ---- */

static Slice take_word(const char **at) {
    Slice word = {*at, 0};
    while (word.start[word.length] >= '_' && word.start[word.length] <= 'z') {
        word.length++;
    }
    *at += word.length;
    return word;
}

static const FieldSchema *find_field(Context *cx, const Node *node, Slice name) {
    const NodeSchema *schema = &node_schemas[node->kind];
    for (size_t i = 0; i < schema->field_count; i++) {
        if (slice_is(name, schema->fields[i].name)) {
            return &schema->fields[i];
        }
    }
    raise_error(cx, "INTERNAL_ERROR", "%s has no field `%.*s` to show.", schema->name,
                (int)name.length, name.start);
}

static const char *skip_to_closing_brace(const char *at) {
    for (int depth = 0; *at && (depth || *at != '}'); at++) {
        depth += (*at == '{') - (*at == '}');
    }
    return at;
}

/* Fills in the template up to its end or a closing brace, and returns that place. */
static const char *fill(Printer *printer, Node *node, const char *at) {
    while (*at && *at != '}') {
        if (*at != '{') {
            text_add_char(printer->text, *at++);
            continue;
        }
        bool negated = at[1] == '!';
        at += 1 + negated;
        const FieldSchema *field = find_field(printer->text->cx, node, take_word(&at));
        if (*at == '?') {
            at = field_is_set(node, field) != negated ? fill(printer, node, at + 1)
                                                      : skip_to_closing_brace(at);
        } else {
            at += *at == ':';
            add_field(printer, node, field, take_word(&at));
        }
        at += *at == '}';
    }
    return at;
}

static void add_all_fields(Printer *printer, Node *node) {
    const NodeSchema *schema = &node_schemas[node->kind];
    text_add(printer->text, schema->name);
    for (size_t i = 0; i < schema->field_count; i++) {
        if (schema->fields[i].kind != FIELD_PLAN || is_expr(node)) {
            text_add(printer->text, " [");
            add_field(printer, node, &schema->fields[i], (Slice){"", 0});
            text_add_char(printer->text, ']');
        }
    }
}

/* 0 for what is not written between its two operands. */
static int binding_of(const Node *node) {
    if (is_arithmetic(node)) {
        return node->kind == NODE_ADD || node->kind == NODE_SUBTRACT ? 4 : 5;
    }
    return node->kind == NODE_OR ? 1 : node->kind == NODE_AND ? 2 : is_comparison(node) ? 3 : 0;
}

/* The template of such a node is "({left} + {right})". An And within an Or keeps its parentheses.
 */
static void add_infix(Printer *printer, Node *node, int around) {
    Text *text = printer->text;
    int own = binding_of(node);
    bool enclosed = own < around || (own == 2 && around == 1);
    const char *sign = node_schemas[node->kind].shows + strlen("({left}");
    NodeList operands = node_children(text->cx, node);
    text_repeat(text, '(', enclosed);
    printer->binding = own + is_comparison(node);
    add_node(printer, operands.items[0]);
    text_add_bytes(text, sign, strcspn(sign, "{"));
    printer->binding = own + !is_connective(node);
    add_node(printer, operands.items[1]);
    text_repeat(text, ')', enclosed);
}

/* Returns false for a node that reads the same in both notations. */
static bool add_plainly(Printer *printer, Node *node) {
    enum { TIGHTEST = 9 };
    int around = printer->binding;
    bool is_prefix =
        node->kind == NODE_NOT || node->kind == NODE_UNARY_MINUS || node->kind == NODE_CALL;
    printer->binding =
        is_prefix && (node->kind != NODE_CALL || node->call.function->operator) ? TIGHTEST : 0;
    if (binding_of(node)) {
        add_infix(printer, node, around);
        return true;
    }
    if (node->kind == NODE_SORT_ORDER &&
        node->sort_order.ascending == node->sort_order.nulls_first) {
        fill(printer, node, "{child}{!ascending? DESC}");
        return true;
    }
    return false;
}

static void add_in_notation(Printer *printer, Node *node) {
    Text *text = printer->text;
    if (node->kind == NODE_COLUMN) {
        add_column(printer, node->column.id, node->column.name);
    } else if (node->kind == NODE_ALIAS) {
        add_node(printer, node->alias.child);
        text_add(text, " AS ");
        add_column(printer, node->alias.id, node->alias.name);
    } else if (is_operator_call(node)) {
        add_call(printer, node);
    } else if (node_schemas[node->kind].shows) {
        fill(printer, node, node_schemas[node->kind].shows);
    } else {
        add_all_fields(printer, node);
    }
}

static void add_node(Printer *printer, Node *node) {
    check_stack(printer->text->cx);
    int around = printer->binding;
    if (printer->text->length - printer->start > LONGEST_LINE) {
        text_add(printer->text, "...");
    } else if (!printer->notation->plain || !add_plainly(printer, node)) {
        add_in_notation(printer, node);
    }
    printer->binding = around;
}

void notation_add_template(Text *text, Notation *notation, Node *node, const char *template) {
    fill(&(Printer){text, notation, text->length, 0}, node, template);
}

void notation_add_node(Text *text, Notation *notation, Node *node) {
    text_repeat(text, '\'', is_plan(node) && !node_resolved(node));
    add_node(&(Printer){text, notation, text->length, 0}, node);
}

const char *node_text(Context *cx, Node *node) {
    Text text = text_make(cx);
    notation_add_node(&text, &(Notation){}, node);
    return text_string(&text);
}

const char *operator_title(Context *cx, const Node *plan) {
    const char *shows = node_schemas[plan->kind].shows;
    size_t length = shows ? strcspn(shows, " ({[") : 0;
    return length ? string_copy_bytes(cx, shows, length) : node_name(plan);
}
