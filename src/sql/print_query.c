/* The text of one SELECT, and the names of its relations and columns. */
#include "sql/print_query.h"
#include "tree/properties.h"

#include <stdlib.h>

enum { LINE_WIDTH = 80, LONGEST_NAME = 40, DEEPEST_INDENT = 40 };

/* ---- Names ---- */

/* The letters and digits of a name, with one underscore for each gap: `sum(a)` gives sum_a. */
static const char *simplified(Context *cx, const char *name) {
    Text text = text_make(cx);
    bool in_gap = false;
    for (; *name && text.length < LONGEST_NAME; name++) {
        bool is_letter = (*name | 0x20) >= 'a' && (*name | 0x20) <= 'z';
        bool is_kept =
            is_letter || (text.length && ((*name >= '0' && *name <= '9') || *name == '_'));
        if (is_kept) {
            text_add(&text, in_gap && text.length ? "_" : "");
            text_add_char(&text, *name);
        }
        in_gap = !is_kept;
    }
    return text.length ? text_string(&text) : "c";
}

/* `taken` holds, for each name in use, the number to try after it. */
static const char *unused_name(Context *cx, Map *taken, const char *wanted) {
    const char *base = simplified(cx, wanted);
    int64_t *next = map_get(taken, name_hash(base));
    const char *name = base;
    while (map_get(taken, name_hash(name))) {
        name = string_format(cx, "%s_%d", base, (int)(*next)++);
    }
    int64_t *first = NEW(cx, int64_t);
    *first = 2;
    map_put(cx, taken, name_hash(name), first);
    return sql_name(cx, name);
}

const char *fresh_relation_alias(Printer *printer, const char *wanted) {
    return unused_name(printer->cx, &printer->aliases, wanted);
}

StringList distinct_names(Context *cx, NodeList columns) {
    Map taken = {};
    StringList names = {NEW_ARRAY(cx, const char *, columns.count), 0};
    FOR_EACH(column, columns) {
        names.items[names.count++] = unused_name(cx, &taken, column->column.name);
    }
    return names;
}

const char *name_list(Context *cx, StringList names) {
    Text text = text_make(cx);
    for (size_t i = 0; i < names.count; i++) {
        add_part(&text, ", ", names.items[i]);
    }
    return text_string(&text);
}

void bind_columns(Printer *printer, NodeList columns, const char *alias, StringList names) {
    for (size_t i = 0; i < columns.count; i++) {
        map_put(printer->cx, &printer->columns, columns.items[i]->column.id,
                string_format(printer->cx, "%s.%s", alias, names.items[i]));
    }
}

/* ---- Text ---- */

void add_part(Text *text, const char *separator, const char *part) {
    text_add(text, text->length ? separator : "");
    text_add(text, part);
}

const char *parenthesized(Printer *printer, const char *text) {
    PUSH(printer->cx, printer->nested, text);
    return string_format(printer->cx, "(" NESTED "%zu)", printer->nested.count - 1);
}

static void add_line_break(Text *text, size_t depth) {
    text_add_char(text, '\n');
    text_repeat(text, ' ', 2 * MIN(depth, (size_t)DEEPEST_INDENT));
}

static void lay_out(Printer *printer, Text *result, const char *text, size_t depth) {
    check_stack(printer->cx);
    while (*text) {
        size_t plain = strcspn(text, BREAK NESTED);
        text_add_bytes(result, text, plain);
        text += plain;
        if (*text == *BREAK) {
            add_line_break(result, depth);
            text++;
        } else if (*text == *NESTED) {
            char *end = nullptr;
            size_t number = strtoul(text + 1, &end, 10);
            add_line_break(result, depth + 1);
            lay_out(printer, result, printer->nested.items[number], depth + 1);
            add_line_break(result, depth);
            text = end;
        }
    }
}

const char *laid_out(Printer *printer, const char *text) {
    Text result = text_make(printer->cx);
    lay_out(printer, &result, text, 0);
    return text_string(&result);
}

static void add_clause(Text *text, const char *words, Text clause) {
    if (clause.length) {
        text_format(text, BREAK "%s %s", words, text_string(&clause));
    }
}

/* A query with no columns still has rows to count, so it selects a constant. */
static void add_items(Printer *printer, Text *text, NodeList output, StringList names) {
    size_t line_start = 0;
    for (size_t i = 0; i < output.count; i++) {
        const char *item = map_get(&printer->columns, output.items[i]->column.id);
        const char *dot = strchr(item, '.');
        bool is_column = dot && strcmp(dot + 1, names.items[i]) == 0 &&
                         strcspn(item, " (") > (size_t)(dot - item);
        item = is_column ? item : string_format(printer->cx, "%s AS %s", item, names.items[i]);
        bool wraps = i > 0 && (text->length - line_start + strlen(item) > LINE_WIDTH ||
                               strstr(item, NESTED));
        text_add(text, i == 0 ? " " : wraps ? "," BREAK "  " : ", ");
        line_start = wraps ? text->length : line_start;
        text_add(text, item);
    }
    text_add(text, output.count ? "" : " 1 AS one");
}

/* An item goes by its position, since the result's names needn't differ. */
static Text order_by(Printer *printer, const Query *query) {
    Context *cx = printer->cx;
    Text text = text_make(cx);
    FOR_EACH(by, query->order) {
        Node *key = by->sort_order.child;
        int64_t position =
            key->kind == NODE_COLUMN ? column_position(query->output, key->column.id) : -1;
        add_part(&text, ", ",
                 position < 0 ? print_key(printer, key)
                              : string_format(cx, "%d", (int)position + 1));
        text_add(&text, print_direction(by));
    }
    return text;
}

const char *query_text(Printer *printer, const Query *query, StringList names) {
    Text text = text_make(printer->cx);
    Text hints = query->hints;
    text_add(&text, "SELECT");
    if (hints.length) {
        text_format(&text, " /*+ %s */", text_string(&hints));
    }
    text_add(&text, query->is_distinct ? " DISTINCT" : "");
    add_items(printer, &text, query->output, names);
    add_clause(&text, "FROM", query->from);
    add_clause(&text, "WHERE", query->where);
    add_clause(&text, "GROUP BY", query->group_by);
    add_clause(&text, "ORDER BY", order_by(printer, query));
    if (query->limit >= 0) {
        text_format(&text, BREAK "LIMIT %d", (int)query->limit);
    }
    if (query->offset) {
        text_format(&text, BREAK "OFFSET %d", (int)query->offset);
    }
    return text_string(&text);
}

/* ---- Queries ---- */

Query *query_make(Printer *printer, NodeList output) {
    Text empty = text_make(printer->cx);
    Query *query = NEW(printer->cx, Query);
    *query = (Query){.output = output,
                     .hints = empty,
                     .from = empty,
                     .where = empty,
                     .group_by = empty,
                     .limit = -1};
    return query;
}

Query *query_reading(Printer *printer, const char *relation, const char *alias, NodeList columns,
                     StringList names) {
    Query *query = query_make(printer, columns);
    query->alias = alias;
    text_add(&query->from, relation);
    if (strcmp(relation, alias) != 0) {
        text_format(&query->from, " AS %s", alias);
    }
    bind_columns(printer, columns, alias, names);
    return query;
}

Query *query_up_to(Printer *printer, Query *query, Stage stage) {
    return query->stage <= stage ? query : query_enclosed(printer, query);
}

Query *query_enclosed(Printer *printer, const Query *query) {
    StringList names = distinct_names(printer->cx, query->output);
    const char *subquery = parenthesized(printer, query_text(printer, query, names));
    return query_reading(printer, subquery, fresh_relation_alias(printer, "t"), query->output,
                         names);
}
