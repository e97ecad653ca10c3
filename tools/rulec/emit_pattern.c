/* Patterns as tests and loops in C. */
#include "emitter.h"

#define FORMAT(...) string_format(emitter->cx, __VA_ARGS__)

Goal *goal_make(Emitter *emitter, Goal goal) {
    Goal *copy = NEW(emitter->cx, Goal);
    *copy = goal;
    return copy;
}

void require(Emitter *emitter, const char *condition, const Term *term, const char *node) {
    const Track *track = &emitter->track;
    if (!track->test_kind) {
        put(emitter->out, "if (!(%s)) %s;", condition, track->on_failure);
        return;
    }
    const Declaration *rule = emitter->declaration;
    Position position = position_in(rule->source, term->span.start);
    uint32_t start = start_of_line(rule->source, rule->span.start);
    text_format(&emitter->tests, "    {%s, {%u, %u}, %zu, %zu, %zu},\n", track->test_kind,
                term->span.start - start, term->span.end - start, position.line, position.column,
                track->bound);
    put(emitter->out, "if (!(%s) && FAILED(%zu, %s)) %s;", condition, emitter->test_count++,
        node ? node : "nullptr", track->on_failure);
}

void emit_attempt(Emitter *emitter, const Goal *goal) {
    Track outer = emitter->track;
    emitter->track.on_failure = "break";
    put(emitter->out, "do {");
    proceed(emitter, goal);
    put(emitter->out, "} while (0);");
    emitter->track = outer;
}

/* Writes `goal` within a loop that the caller has opened. */
static void emit_turn(Emitter *emitter, const Goal *goal) {
    Track outer = emitter->track;
    emitter->track.on_failure = "continue";
    emitter->track.has_choice = true;
    proceed(emitter, goal);
    put(emitter->out, "}");
    emitter->track = outer;
}

static const char *kind_test(Emitter *emitter, const Declaration *node, const char *subject) {
    if (node->kind == DECLARE_NODE) {
        return FORMAT("%s->kind == %s", subject, c_kind(emitter->cx, node));
    }
    return node->family ? FORMAT("is_%s(%s)", snake_case(emitter->cx, node->name), subject)
                        : "true";
}

/* A field of a node, or a part of a tuple. */
static const char *part_of(Emitter *emitter, const Term *pattern, const char *subject,
                           size_t index) {
    if (pattern->kind == TERM_TUPLE) {
        return FORMAT("%s.part%zu", subject, index);
    }
    return FORMAT("%s->%s.%s", subject, c_member(emitter->cx, pattern->target),
                  c_identifier(emitter->cx, pattern->target->fields.items[index].name));
}

static const char *length_test(Emitter *emitter, const Term *list, const char *subject) {
    size_t rests = count_rests(list, 0);
    return FORMAT("%s.count %s %zu", subject, rests ? ">=" : "==", list->parts.count - rests);
}

static const char *constant_test(Emitter *emitter, const Term *pattern, const char *subject) {
    static const char *const kinds[] = {"bool", "int", "float", "string"};
    const RuleType *type = pattern->type;
    if (type->form == FORM_NODE) {
        return pattern->kind == TERM_NULL ? FORMAT("rule_is_null(%s)", subject)
                                          : FORMAT("rule_is_%s(%s, %s)", kinds[pattern->kind],
                                                   subject, c_constant(emitter->cx, pattern));
    }
    if (is_opaque(type, "Function")) {
        return FORMAT("rule_function_is(%s, %s)", subject, c_constant(emitter->cx, pattern));
    }
    return emit_equal(emitter, type, subject, c_constant(emitter->cx, pattern));
}

static const char *both(Emitter *emitter, const char *a, const char *b) {
    return same(a, "true") ? b : same(b, "true") ? a : FORMAT("%s && %s", a, b);
}

static const char *parts_test(Emitter *emitter, const Term *pattern, const char *subject,
                              size_t swap) {
    const char *test = "true";
    for (size_t i = 0; i < pattern->parts.count; i++) {
        const char *part = part_of(emitter, pattern, subject, i ^ swap);
        test = both(emitter, test, pattern_test(emitter, pattern->parts.items[i], part));
    }
    return test;
}

static const char *list_test(Emitter *emitter, const Term *list, const char *subject) {
    const char *test = length_test(emitter, list, subject);
    bool is_past_rest = false;
    for (size_t i = 0; i < list->parts.count; i++) {
        const Term *item = list->parts.items[i];
        if (item->kind == TERM_REST) {
            is_past_rest = true;
            continue;
        }
        const char *index = is_past_rest ? FORMAT("%s.count - %zu", subject, list->parts.count - i)
                                         : FORMAT("%zu", i);
        test = both(emitter, test,
                    pattern_test(emitter, item, FORMAT("%s.items[%s]", subject, index)));
    }
    return test;
}

const char *pattern_test(Emitter *emitter, const Term *pattern, const char *subject) {
    Term *const *parts = pattern->parts.items;
    check_stack(emitter->cx);
    switch (pattern->kind) {
    case TERM_WILDCARD:
        return "true";
    case TERM_VARIABLE:
        return emit_equal(emitter, pattern->type, subject, pattern->variable->c_name);
    case TERM_NAMED:
        return both(emitter, pattern_test(emitter, parts[1], subject),
                    pattern_test(emitter, parts[0], subject));
    case TERM_EITHER:
        return FORMAT("(%s || %s)", pattern_test(emitter, parts[0], subject),
                      pattern_test(emitter, parts[1], subject));
    case TERM_CAPITAL:
    case TERM_CONSTRUCT: {
        const char *fields = parts_test(emitter, pattern, subject, 0);
        if (tries_both_orders(pattern)) {
            fields = FORMAT("(%s || %s)", fields, parts_test(emitter, pattern, subject, 1));
        }
        return both(emitter, kind_test(emitter, pattern->target, subject), fields);
    }
    case TERM_TUPLE:
        return parts_test(emitter, pattern, subject, 0);
    case TERM_LIST:
        return list_test(emitter, pattern, subject);
    default:
        return constant_test(emitter, pattern, subject);
    }
}

static const char *offset(Emitter *emitter, const char *position, size_t more) {
    return !position ? FORMAT("%zu", more) : more ? FORMAT("%s + %zu", position, more) : position;
}

/* Matches the list pattern's parts from `index` on, against the items from `position` on. Each rest
 * but the last tries every length that leaves enough items. */
static void emit_items(Emitter *emitter, const Goal *goal) {
    const Term *list = goal->term;
    size_t rest = goal->index;
    while (rest < list->parts.count && list->parts.items[rest]->kind != TERM_REST) {
        rest++;
    }
    const Goal *next = goal->next;
    bool searches = count_rests(list, rest) > 1;
    if (rest < list->parts.count) {
        const char *start = offset(emitter, goal->position, rest - goal->index);
        size_t needed = list->parts.count - rest - count_rests(list, rest);
        const char *end = fresh_name(emitter, "at");
        if (searches) {
            put(emitter->out, "for (size_t %s = %s; %s <= %s.count; %s++) {", end, start,
                offset(emitter, end, needed), goal->subject, end);
        } else {
            put(emitter->out, "size_t %s = %s.count - %zu;", end, goal->subject, needed);
        }
        next = goal_make(emitter, (Goal){emit_items, list, goal->subject, rest + 1, end, next});
        const char *slice = FORMAT("SLICE(%s, %s, %s)", goal->subject, start, end);
        next = match_goal(emitter, list->parts.items[rest]->parts.items[0], slice, next);
    }
    for (size_t i = rest; i-- > goal->index;) {
        const char *item =
            FORMAT("%s.items[%s]", goal->subject, offset(emitter, goal->position, i - goal->index));
        next = match_goal(emitter, list->parts.items[i], item, next);
    }
    (searches ? emit_turn : proceed)(emitter, next);
}

static void emit_fields(Emitter *emitter, const Term *pattern, const char *subject,
                        const Goal *next) {
    bool swaps = tries_both_orders(pattern);
    const char *swap = swaps ? fresh_name(emitter, "swap") : nullptr;
    for (size_t i = pattern->parts.count; i-- > 0;) {
        const char *part = part_of(emitter, pattern, subject, i);
        if (swaps) {
            part = FORMAT("(%s ? %s : %s)", swap, part_of(emitter, pattern, subject, 1 - i), part);
        }
        next = match_goal(emitter, pattern->parts.items[i], part, next);
    }
    if (swaps) {
        put(emitter->out, "for (int %s = 0; %s < 2; %s++) {", swap, swap, swap);
    }
    (swaps ? emit_turn : proceed)(emitter, next);
}

static void emit_binding(Emitter *emitter, const Variable *variable, const char *value) {
    Track *track = &emitter->track;
    put(emitter->out, "%s = %s;", c_declaration(emitter->out, variable->type, variable->c_name),
        value);
    if (track->test_kind) {
        put(emitter->out, "BOUND(%zu, \"%s\", %s, %s);", track->bound++, variable->name,
            variable->c_name, c_shape(emitter->out, variable->type));
    }
}

/* What follows is written once for each side, since the sides give the variables other values. */
static void emit_either(Emitter *emitter, const Term *pattern, const char *subject,
                        const Goal *next) {
    bool had_choice = emitter->track.has_choice;
    emitter->track.has_choice = true;
    EACH(side, pattern->parts) { emit_attempt(emitter, match_goal(emitter, side, subject, next)); }
    emitter->track.has_choice = had_choice;
}

static void emit_match(Emitter *emitter, const Goal *goal) {
    const Term *pattern = goal->term;
    Term *const *parts = pattern->parts.items;
    if (pattern->binds) {
        emit_binding(emitter, pattern->variable, goal->subject);
        proceed(emitter, goal->next);
        return;
    }
    const char *subject =
        pattern->kind == TERM_ENUM ? goal->subject : keep(emitter, pattern->type, goal->subject);
    const char *node = pattern->type->form == FORM_NODE ? subject : nullptr;
    if (pattern->kind == TERM_NAMED) {
        proceed(emitter, match_goal(emitter, parts[1], subject,
                                    match_goal(emitter, parts[0], subject, goal->next)));
    } else if (pattern->kind == TERM_EITHER && !is_plain_test(pattern)) {
        emit_either(emitter, pattern, subject, goal->next);
    } else if (pattern->kind == TERM_CONSTRUCT) {
        require(emitter, kind_test(emitter, pattern->target, subject), pattern, node);
        emit_fields(emitter, pattern, subject, goal->next);
    } else if (pattern->kind == TERM_TUPLE) {
        emit_fields(emitter, pattern, subject, goal->next);
    } else if (pattern->kind == TERM_LIST) {
        require(emitter, length_test(emitter, pattern, subject), pattern, nullptr);
        emit_items(emitter, &(Goal){.term = pattern, .subject = subject, .next = goal->next});
    } else {
        require(emitter, pattern_test(emitter, pattern, subject), pattern, node);
        proceed(emitter, goal->next);
    }
}

const Goal *match_goal(Emitter *emitter, const Term *pattern, const char *subject,
                       const Goal *next) {
    if (pattern->kind == TERM_WILDCARD) {
        return next;
    }
    return goal_make(emitter,
                     (Goal){.emit = emit_match, .term = pattern, .subject = subject, .next = next});
}
