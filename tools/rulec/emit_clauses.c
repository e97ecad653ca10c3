/* `let`, `when` and `for` in C, and the expressions that are made of them. */
#include "emitter.h"

#define FORMAT(...) string_format(emitter->cx, __VA_ARGS__)

/* A `for` clause being written. */
typedef struct Loop {
    const Term *comprehension;
    const char *result;
    const char *next_item; /* a label at the end of the turn */
    bool jumps;            /* whether anything goes to that label */
    const char *matched;   /* in `all`: whether this item got as far as the test */
} Loop;

/* Whether an overflow, a constant that doesn't fit or a function can keep the rule from firing. */
static bool may_decline(const Term *term) {
    EACH(part, term->parts) {
        if (may_decline(part)) {
            return true;
        }
    }
    return term->kind == TERM_CALL || term->kind == TERM_BUILTIN || term->kind == TERM_CONVERT ||
           term->kind == TERM_LITERAL;
}

static void require_value(Emitter *emitter, const char *condition, const Term *term) {
    if (emitter->track.test_kind && may_decline(term)) {
        require(emitter, FORMAT("rule_holds(cx, %s)", condition), term, nullptr);
    } else if (!same(condition, "true")) {
        require(emitter, condition, term, nullptr);
    }
}

static void emit_value_match(Emitter *emitter, const Term *value, const Term *pattern,
                             const Goal *next) {
    const char *subject = emit_named(emitter, value, NO_PLACE);
    require_value(emitter, "true", value);
    proceed(emitter, match_goal(emitter, pattern, subject, next));
}

/* Each operand of an `and` is a test of its own. */
static void emit_test(Emitter *emitter, const Goal *goal) {
    const Term *test = goal->term;
    Term *const *parts = test->parts.items;
    if (test->kind == TERM_AND) {
        Goal right = {.emit = emit_test, .term = parts[1], .next = goal->next};
        proceed(emitter, &(Goal){.emit = emit_test, .term = parts[0], .next = &right});
        return;
    }
    if (emitter->track.test_kind) {
        emitter->track.test_kind = "TEST_GUARD";
        mark_line(emitter, test->span);
    }
    if (needs_search(test)) {
        emit_value_match(emitter, parts[0], parts[1], goal->next);
    } else {
        require_value(emitter, emit_value(emitter, test, NO_PLACE), test);
        proceed(emitter, goal->next);
    }
}

static void emit_let(Emitter *emitter, const Goal *goal) {
    if (emitter->track.test_kind) {
        emitter->track.test_kind = "TEST_LET";
        mark_line(emitter, goal->term->span);
    }
    emit_value_match(emitter, goal->term->parts.items[1], goal->term->parts.items[0], goal->next);
}

static bool is_last_for(const Term *comprehension, const Term *clause) {
    const Term *last = nullptr;
    EACH(part, comprehension->parts) { last = part->kind == TERM_FOR ? part : last; }
    return last == clause;
}

static const char *jump_to_next_item(Emitter *emitter) {
    emitter->track.loop->jumps = true;
    return FORMAT("goto %s;", emitter->track.loop->next_item);
}

/* An item that matches in several ways counts in the first way that yields anything. */
static void emit_for(Emitter *emitter, const Goal *goal) {
    Output *out = emitter->out;
    Track outer = emitter->track;
    Loop loop = {outer.loop->comprehension, outer.loop->result, fresh_name(emitter, "next"), false,
                 nullptr};
    const char *list = emit_named(emitter, goal->term->parts.items[1], NO_PLACE);
    const char *count = nullptr;
    if (outer.has_choice && loop.comprehension->kind == TERM_COMPREHENSION) {
        count = fresh_name(emitter, "count");
        put(out, "size_t %s = %s.count;", count, loop.result);
    }
    const char *index = fresh_name(emitter, "i");
    put(out, "for (size_t %s = 0; %s < %s.count; %s++) {", index, index, list, index);
    emitter->track = (Track){.on_failure = "continue", .loop = &loop};
    const Goal *turn = match_goal(emitter, goal->term->parts.items[0],
                                  FORMAT("%s.items[%s]", list, index), goal->next);
    if (loop.comprehension->kind == TERM_ALL && is_last_for(loop.comprehension, goal->term)) {
        loop.matched = fresh_name(emitter, "matched");
        put(out, "bool %s = false;", loop.matched);
        emit_attempt(emitter, turn);
        put(out, "if (%s) { %s = false; goto %s_done; }", loop.matched, loop.result, loop.result);
    } else {
        proceed(emitter, turn);
    }
    if (loop.jumps) {
        put(out, "%s:;", loop.next_item);
    }
    put(out, "}");
    emitter->track = outer;
    if (count) {
        put(out, "if (%s.count > %s) %s", loop.result, count, jump_to_next_item(emitter));
    }
}

const Goal *clause_goals(Emitter *emitter, const Term *term, const Goal *last) {
    for (size_t i = term->parts.count - 1; i-- > 0;) {
        const Term *clause = term->parts.items[i];
        Goal goal = {
            .emit = clause->kind == TERM_FOR ? emit_for : emit_let, .term = clause, .next = last};
        if (clause->kind == TERM_WHEN) {
            goal.emit = emit_test;
            goal.term = clause->parts.items[0];
        }
        last = goal_make(emitter, goal);
    }
    return last;
}

/* Sets the variable `subject` to the term, or to true, and leaves the search. */
static void emit_found(Emitter *emitter, const Goal *goal) {
    Place place = {goal->position, goal->index != 0};
    const char *value = goal->term ? emit_value(emitter, goal->term, place) : "true";
    put(emitter->out, "%s = %s;", goal->subject, value);
    put(emitter->out, "goto %s_done;", goal->subject);
}

static Goal found_goal(const char *result, const Term *value, Place place) {
    return (Goal){emit_found, value, result, place.has_siblings, place.type, nullptr};
}

static void emit_yield(Emitter *emitter, const Goal *goal) {
    const char *item = emit_value(emitter, goal->term, (Place){goal->position, false});
    put(emitter->out, "PUSH(cx, %s, %s);", emitter->track.loop->result, item);
    if (emitter->track.has_choice) {
        put(emitter->out, "%s", jump_to_next_item(emitter));
    }
}

static void emit_passed(Emitter *emitter, const Goal *) {
    put(emitter->out, "%s", jump_to_next_item(emitter));
}

static void emit_matched(Emitter *emitter, const Goal *goal) {
    put(emitter->out, "%s = true;", emitter->track.loop->matched);
    proceed(emitter,
            &(Goal){.emit = emit_test, .term = goal->term, .next = &(Goal){.emit = emit_passed}});
}

const char *emit_comprehension(Emitter *emitter, const Term *term, Place place) {
    Output *out = emitter->out;
    bool is_list = term->kind == TERM_COMPREHENSION;
    const char *result = fresh_name(emitter, is_list ? "list" : term->text);
    Goal found = found_goal(result, nullptr, NO_PLACE);
    Goal last = {.term = last_part(term), .position = place.type, .next = &found};
    if (is_list) {
        put(out, "ARRAY(%s) %s = {};", c_type(out, item_type(term->type)), result);
        last.emit = emit_yield;
    } else {
        put(out, "bool %s = %s;", result, term->kind == TERM_ALL ? "true" : "false");
        last.emit = term->kind == TERM_ALL ? emit_matched : emit_test;
    }
    Track outer = emitter->track;
    emitter->track = (Track){.loop = &(Loop){.comprehension = term, .result = result}};
    proceed(emitter, clause_goals(emitter, term, &last));
    emitter->track = outer;
    if (is_list) {
        return FORMAT("((%s){%s.items, %s.count})", c_type(out, term->type), result, result);
    }
    put(out, "%s_done:;", result);
    return result;
}

bool needs_search(const Term *condition) {
    if (condition->kind == TERM_AND) {
        return needs_search(condition->parts.items[0]) || needs_search(condition->parts.items[1]);
    }
    return condition->kind == TERM_IS && !is_plain_test(condition->parts.items[1]);
}

/* Within an expression, where a failure is no failure of the rule. */
static void emit_aside(Emitter *emitter, const Goal *goal) {
    Track outer = emitter->track;
    emitter->track = (Track){};
    emit_attempt(emitter, goal);
    emitter->track = outer;
}

const char *emit_search(Emitter *emitter, const Term *condition) {
    const char *result = fresh_name(emitter, "found");
    Goal found = found_goal(result, nullptr, NO_PLACE);
    put(emitter->out, "bool %s = false;", result);
    emit_aside(emitter, &(Goal){.emit = emit_test, .term = condition, .next = &found});
    put(emitter->out, "%s_done:;", result);
    return result;
}

const char *emit_choice(Emitter *emitter, const Term *term, Place place) {
    Output *out = emitter->out;
    Term *const *parts = term->parts.items;
    const char *result = fresh_name(emitter, "chosen");
    put(out, "%s;", c_declaration(out, term->type, result));
    if (needs_search(parts[0])) {
        Goal found = found_goal(result, parts[1], place);
        emit_aside(emitter, &(Goal){.emit = emit_test, .term = parts[0], .next = &found});
        put(out, "{");
        put(out, "%s = %s;", result, emit_value(emitter, parts[2], place));
        put(out, "}");
        put(out, "%s_done:;", result);
        return result;
    }
    put(out, "if (%s) {", emit_value(emitter, parts[0], NO_PLACE));
    put(out, "%s = %s;", result, emit_value(emitter, parts[1], place));
    put(out, "} else {");
    put(out, "%s = %s;", result, emit_value(emitter, parts[2], place));
    put(out, "}");
    return result;
}

const char *emit_block(Emitter *emitter, const Term *block, Place place) {
    const char *result = fresh_name(emitter, "result");
    Goal found = found_goal(result, last_part(block), place);
    put(emitter->out, "%s;", c_declaration(emitter->out, block->type, result));
    emit_aside(emitter, clause_goals(emitter, block, &found));
    put(emitter->out, "%s_done:;", result);
    return result;
}
