/* What a matcher reports when someone asks: the values of its variables, and the test that failed.
 */
#include "rewrite/run.h"
#include "rewrite/support.h"
#include "sql/notation.h"
#include "types/function.h"

typedef struct Match {
    const Rule *rule;
    Node *node;
    Attempt *attempt;
} Match;

static void match(Context *cx, void *argument) {
    Match *call = argument;
    call->node = call->rule->match(cx, call->node, call->attempt);
}

Node *match_users_rule(Context *cx, const Rule *rule, Node *node, Attempt *attempt) {
    Match call = {rule, node, attempt};
    if (protect(cx, match, &call)) {
        return call.node;
    }
    bool is_too_deep = strcmp(cx->error.class_name, "TOO_DEEPLY_NESTED") == 0;
    if (!is_too_deep && strcmp(cx->error.class_name, "INVALID_RULE_RESULT") != 0) {
        raise_again(cx);
    }
    Text file = text_make(cx);
    text_add_printable(&file, rule->file, strlen(rule->file));
    const char *cause =
        is_too_deep
            ? "It ran out of stack: a function calls itself without end, or the tree is too deep."
            : string_copy(cx, cx->error.message);
    raise_error_at(cx, node->span, string_copy(cx, cx->error.class_name),
                   "The rule %s (%s:%d) failed on a %s. %s", rule->name, text_string(&file),
                   rule->line, node_name(node), cause);
}

void attempt_bind(Context *cx, Attempt *attempt, size_t slot, const char *name, const Shape *shape,
                  const void *value) {
    attempt->bound.count = slot;
    PUSH(cx, attempt->bound, (Binding){name, shape, value});
}

/* The matcher's variables end with it. */
static void keep_bindings(Context *cx, Attempt *attempt, size_t count) {
    attempt->bindings = (BindingList){NEW_ARRAY(cx, Binding, count), count};
    for (size_t i = 0; i < count; i++) {
        Binding binding = attempt->bound.items[i];
        binding.value = list_copy(cx, binding.shape->size, binding.value, 1).items;
        attempt->bindings.items[i] = binding;
    }
}

void attempt_fail(Context *cx, Attempt *attempt, size_t test, Node *subject) {
    const RuleTest *failed = &attempt->rule->tests[test];
    const RuleTest *furthest = attempt->failed;
    if (!furthest || failed->span.start > furthest->span.start) {
        attempt->failed = failed;
        attempt->subject = subject;
        attempt->was_declined = rule_state(cx)->was_declined;
        keep_bindings(cx, attempt, failed->bound);
    }
    rule_state(cx)->was_declined = false;
}

void attempt_succeed(Context *cx, Attempt *attempt, size_t bound) {
    attempt->failed = nullptr;
    attempt->subject = nullptr;
    attempt->was_declined = false;
    keep_bindings(cx, attempt, bound);
}

/* The parts of a list or a tuple; false past the last. */
static bool part_of(const Binding *whole, size_t index, Binding *part) {
    const Shape *shape = whole->shape;
    if (shape->form == SHAPE_TUPLE) {
        part->shape = shape->parts[index];
        part->value = part->shape ? (const char *)whole->value + shape->offsets[index] : nullptr;
        return part->shape != nullptr;
    }
    const AnyList *list = whole->value;
    if (shape->form != SHAPE_LIST || index >= list->count) {
        return false;
    }
    part->shape = shape->parts[0];
    part->value = (const char *)list->items + index * part->shape->size;
    return true;
}

static const char *item_text(Context *cx, const Shape *shape, const void *value) {
    switch (shape->item) {
    case FIELD_EXPR:
    case FIELD_PLAN:
        return *(Node *const *)value ? node_text(cx, *(Node *const *)value) : "null";
    case FIELD_BOOL:
        return *(const bool *)value ? "true" : "false";
    case FIELD_INT:
        return value_text(cx, type_of(TYPE_BIGINT), value_integer(*(const int64_t *)value));
    case FIELD_FLOAT:
        return value_text(cx, type_of(TYPE_DOUBLE), value_real(*(const double *)value));
    case FIELD_STRING:
        return *(const char *const *)value ? *(const char *const *)value : "";
    case FIELD_TYPE:
        return type_name(cx, *(const Type *)value);
    case FIELD_ENUM:
        return shape->values[*(const int *)value];
    default:
        if (strcmp(shape->type_name, "Function") == 0) {
            return (*(const Function *const *)value)->name;
        }
        return string_format(cx, "<%s>", shape->type_name);
    }
}

static void add_value(Text *text, const Binding *binding) {
    const Shape *shape = binding->shape;
    if (shape->form == SHAPE_ITEM) {
        text_add(text, item_text(text->cx, shape, binding->value));
        return;
    }
    text_add_char(text, shape->form == SHAPE_LIST ? '[' : '(');
    Binding part = {};
    for (size_t i = 0; part_of(binding, i, &part); i++) {
        text_add(text, i ? ", " : "");
        add_value(text, &part);
    }
    text_add_char(text, shape->form == SHAPE_LIST ? ']' : ')');
}

const char *rule_show(Context *cx, const Shape *shape, const void *value) {
    Text text = text_make(cx);
    add_value(&text, &(Binding){.shape = shape, .value = value});
    return text_string(&text);
}

const char *binding_text(Context *cx, const Binding *binding) {
    const char *shown = rule_show(cx, binding->shape, binding->value);
    Text text = text_make(cx);
    text_add_printable(&text, shown, strlen(shown));
    return text_string(&text);
}

static void add_nodes(Context *cx, NodeBuilder *nodes, const Binding *binding) {
    if (binding->shape->form == SHAPE_ITEM && binding->shape->item <= FIELD_PLAN &&
        *(Node *const *)binding->value) {
        PUSH(cx, *nodes, *(Node *const *)binding->value);
    }
    Binding part = {};
    for (size_t i = 0; part_of(binding, i, &part); i++) {
        add_nodes(cx, nodes, &part);
    }
}

NodeList binding_nodes(Context *cx, const Binding *binding) {
    NodeBuilder nodes = {};
    add_nodes(cx, &nodes, binding);
    return node_list(nodes);
}
