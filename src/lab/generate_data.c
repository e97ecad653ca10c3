/* Values and tiny tables. Most values come from a set of three, so that rows repeat and join; the
 * rest are NULLs, the ends of their type, and the neighbours of the plan's own literals. */
#include "lab/generate.h"

#include "base/map.h"
#include "lab/sites.h"
#include "types/cast.h"
#include "types/decimal.h"

#include <float.h>
#include <math.h>

Type random_type(Generator *generator, NodeList scope) {
    static const TypeKind kinds[] = {TYPE_INT,    TYPE_INT,     TYPE_INT,     TYPE_INT,
                                     TYPE_BIGINT, TYPE_TINYINT, TYPE_DOUBLE,  TYPE_DOUBLE,
                                     TYPE_STRING, TYPE_BOOLEAN, TYPE_DECIMAL, TYPE_DATE};
    if (scope.count && percent(generator, 85)) {
        return scope.items[below(generator, scope.count)]->type;
    }
    if (generator->main_type.kind != TYPE_UNKNOWN && percent(generator, 70)) {
        return generator->main_type;
    }
    TypeKind kind = ONE_OF(generator, kinds);
    return kind == TYPE_DECIMAL ? type_decimal(4, 1) : type_of(kind);
}

static Value text_value(const char *text) { return value_string(string_view(text, strlen(text))); }

/* The values of a type in rising order, from about zero. */
static Value small_value(Generator *generator, Type type, size_t number) {
    static const char *const strings[] = {"a", "ab", "b", "ba", "c", "d", "e", "f"};
    switch (type.kind) {
    case TYPE_VOID:
    case TYPE_UNSUPPORTED:
        return value_null();
    case TYPE_BOOLEAN:
        return value_integer((int64_t)number % 2);
    case TYPE_DECIMAL:
        return value_decimal((Int128)number * decimal_powers[MIN(type.scale, type.precision - 1)]);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return value_real((double)number);
    case TYPE_STRING:
    case TYPE_BINARY:
        return text_value(strings[number % COUNT_OF(strings)]);
    case TYPE_ARRAY: {
        Value *items = NEW_ARRAY(generator->cx, Value, number);
        for (size_t i = 0; i < number; i++) {
            items[i] = percent(generator, 20)
                           ? value_null()
                           : small_value(generator, type_element(type), below(generator, 3));
        }
        return (Value){.array = {items, number}};
    }
    default:
        return value_integer((int64_t)number);
    }
}

static Value odd_value(Generator *generator, Type type) {
    if (type_is_integral(type)) {
        int64_t most = type_largest(type);
        const int64_t integers[] = {most, -most - 1, -1, most - 1, -2, most, -most - 1};
        return value_integer(ONE_OF(generator, integers));
    }
    if (type_is_floating(type)) {
        const double reals[] = {
            NAN,       NAN, -0.0, -0.0,       INFINITY,
            -INFINITY, 0.5, -1,   (float)0.1, type.kind == TYPE_FLOAT ? FLT_MAX : DBL_MAX};
        return value_real(ONE_OF(generator, reals));
    }
    if (type.kind == TYPE_DECIMAL) {
        const Int128 digits[] = {decimal_powers[type.precision] - 1,
                                 1 - decimal_powers[type.precision], 1, -5};
        return value_decimal(ONE_OF(generator, digits));
    }
    static const char *const strings[] = {"", "A", "1", " a", "%", "a%", "%b", "_", "é"};
    static const int64_t days[] = {-1, 31, 364, 365, 19082};
    return type.kind == TYPE_STRING ? text_value(ONE_OF(generator, strings))
           : type.kind == TYPE_DATE ? value_integer(ONE_OF(generator, days))
                                    : small_value(generator, type, below(generator, 4));
}

Node *random_literal(Generator *generator, Type type) {
    int64_t number = type_is_numeric(type) ? near_number(generator, 20, 0) : 0;
    if (number) {
        Value named = value_integer(percent(generator, 20) ? -number : number);
        return make_literal(generator->cx,
                            try_cast_value(generator->cx, type_of(TYPE_BIGINT), type, named), type);
    }
    Value value = percent(generator, 10)   ? value_null()
                  : percent(generator, 20) ? odd_value(generator, type)
                                           : small_value(generator, type, below(generator, 3));
    return make_literal(generator->cx, value, type);
}

Node *random_column(Generator *generator, Type type) {
    size_t number = generator->columns_named++;
    const char *name = string_format(generator->cx, "%c%.*s", (int)('a' + number % 26),
                                     (int)(number / 26), "''''");
    return make_column(generator->cx, fresh_id(generator->cx), name, type);
}

/* A string that the literal matches as a LIKE pattern. */
static Value instance_of(Generator *generator, String pattern) {
    Text text = text_make(generator->cx);
    for (size_t i = 0; i < pattern.length; i++) {
        char character = string_data(&pattern)[i];
        bool is_wildcard = character == '%' || character == '_';
        text_repeat(&text, is_wildcard ? 'a' : character,
                    character == '%' ? below(generator, 2) : 1);
    }
    return value_string(string_view(text_string(&text), text.length));
}

/* NULL if the literal is of no use for this type. */
static Value near_literal(Generator *generator, const Node *literal, Type type) {
    Type from = literal->type;
    Value value = literal->literal.value;
    bool is_alike = from.kind == type.kind || (type_is_numeric(from) && type_is_numeric(type));
    if (value.is_null || !is_alike || !cast_allowed(from, type)) {
        return value_null();
    }
    if (from.kind == TYPE_STRING) {
        return percent(generator, 70) ? instance_of(generator, value.string) : value;
    }
    value = try_cast_value(generator->cx, from, type, value);
    int64_t step = (int64_t)below(generator, 3) - 1;
    if (value.is_null) {
        return value;
    }
    if (type_is_integral(type) && !ckd_add(&value.integer, value.integer, step)) {
        return try_cast_value(generator->cx, type_of(TYPE_BIGINT), type, value);
    }
    if (type.kind == TYPE_DATE) {
        value.integer += step;
    } else if (type.kind == TYPE_DECIMAL && decimal_fits(value.decimal + step, type.precision)) {
        value.decimal += step;
    } else if (type.kind == TYPE_DOUBLE) {
        value.real += (double)step;
    }
    return value;
}

typedef struct Filling {
    Generator *generator;
    NodeList literals;
    Map rows; /* by the names and types of the columns: two uses of a table have the same rows */
} Filling;

static void fill_column(Filling *filling, Node ***rows, size_t count, size_t column, Type type) {
    static const uint8_t chances[] = {0, 0, 0, 25, 50};
    Generator *generator = filling->generator;
    size_t nulls = ONE_OF(generator, chances);
    size_t odd = ONE_OF(generator, chances);
    size_t near = filling->literals.count ? 40 * below(generator, 3) : 0;
    bool is_key = percent(generator, 25);
    for (size_t row = 0; row < count; row++) {
        Value value = value_null();
        if (percent(generator, near)) {
            value = near_literal(generator,
                                 filling->literals.items[below(generator, filling->literals.count)],
                                 type);
        }
        if (value.is_null) {
            value = percent(generator, odd)
                        ? odd_value(generator, type)
                        : small_value(generator, type, is_key ? row : below(generator, 3));
        }
        rows[row][column] =
            make_literal(generator->cx, percent(generator, nulls) ? value_null() : value, type);
    }
}

static NodeList random_rows(Filling *filling, NodeList columns) {
    static const uint8_t counts[] = {0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5};
    Generator *generator = filling->generator;
    Context *cx = generator->cx;
    size_t count = ONE_OF(generator, counts);
    Node ***values = NEW_ARRAY(cx, Node **, count);
    for (size_t row = 0; row < count; row++) {
        values[row] = NEW_ARRAY(cx, Node *, columns.count);
    }
    for (size_t column = 0; column < columns.count; column++) {
        fill_column(filling, values, count, column, columns.items[column]->type);
    }
    NodeBuilder rows = {};
    for (size_t row = 0; row < count; row++) {
        size_t source = percent(generator, 12) ? below(generator, row + 1) : row;
        PUSH(cx, rows, make_row(cx, (NodeList){values[source], columns.count}));
    }
    return node_list(rows);
}

static Node *fill_table(Context *cx, Node *node, void *argument) {
    Filling *filling = argument;
    if (node->kind != NODE_RELATION && node->kind != NODE_LOCAL_RELATION) {
        return nullptr;
    }
    NodeList columns =
        node->kind == NODE_RELATION ? node->relation.columns : node->local_relation.columns;
    uint64_t key = columns.count;
    FOR_EACH(column, columns) {
        uint64_t type = 0;
        memcpy(&type, &column->type, sizeof column->type);
        key = hash_mix(hash_mix(key, type), name_hash(column->column.name));
    }
    const Node *twin = map_get(&filling->rows, key);
    Node *table = make_local_relation(
        cx, columns, twin ? twin->local_relation.rows : random_rows(filling, columns));
    map_put(cx, &filling->rows, key, table);
    return table;
}

Node *with_random_rows(Generator *generator, Node *plan) {
    Context *cx = generator->cx;
    Sites sites = sites_of(cx, plan);
    NodeBuilder literals = {};
    for (size_t i = 0; i < sites.count; i++) {
        if (sites.items[i]->node->kind == NODE_LITERAL) {
            PUSH(cx, literals, sites.items[i]->node);
        }
    }
    return node_transform(cx, plan, fill_table, &(Filling){generator, node_list(literals), {}});
}
