/* A hash aggregate as C: all its calls in one loop, on the states of runtime/states.h. */
#include "codegen/writer.h"

#include "runtime/aggregate.h"

typedef enum StateKind {
    STATE_COUNT,
    STATE_EXACT,
    STATE_REAL,
    STATE_FOLDED,
    STATE_MOMENTS
} StateKind;

static const struct State {
    const Accumulator *accumulator;
    const char *type;
} states[] = {
    [STATE_COUNT] = {&count_accumulator, "int64_t"},
    [STATE_EXACT] = {&exact_sum_accumulator, "ExactSum"},
    [STATE_REAL] = {&real_sum_accumulator, "RealSum"},
    [STATE_FOLDED] = {&word_accumulator, "Folded"},
    [STATE_MOMENTS] = {&moments_accumulator, "Moments"},
};

static const char *const fold_names[FUNCTION_ID_COUNT] = {
    [AGGREGATE_MIN] = "MIN",           [AGGREGATE_MAX] = "MAX",
    [AGGREGATE_BOOL_AND] = "BOOL_AND", [AGGREGATE_BOOL_OR] = "BOOL_OR",
    [AGGREGATE_BIT_AND] = "BIT_AND",   [AGGREGATE_BIT_OR] = "BIT_OR",
    [AGGREGATE_BIT_XOR] = "BIT_XOR",
};

Node *aggregate_call_of(Node *agg) {
    agg = agg->kind == NODE_ALIAS ? agg->alias.child : agg;
    return agg->kind == NODE_PARTIAL_CALL ? agg->partial_call.call
           : agg->kind == NODE_MERGE_CALL ? agg->merge_call.call
                                          : agg;
}

static const struct State *state_for(const Node *call) {
    NodeList args = call->aggregate_call.args;
    if (call->aggregate_call.distinct || args.count != 1) {
        return nullptr;
    }
    Aggregate aggregate = aggregate_make(call->aggregate_call.function->id, &args.items[0]->type, 1,
                                         nullptr, call->type);
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (states[i].accumulator == aggregate.accumulator) {
            return &states[i];
        }
    }
    return nullptr;
}

size_t generated_state_size(const Node *call) {
    const struct State *state = state_for(call);
    return state ? state->accumulator->size : 0;
}

/* One state, and what a row adds to it. */
typedef struct Update {
    Node *call;
    size_t position, offset;
    Operand argument;
    const char *state; /* a pointer to it */
} Update;

typedef ARRAY(Update) Updates;

/* A row that the call's FILTER drops counts as a NULL. */
static Node *argument_of(Context *cx, Node *agg) {
    if (agg->alias.child->kind == NODE_MERGE_CALL) {
        return agg->alias.child->merge_call.state;
    }
    const Node *call = aggregate_call_of(agg);
    Node *argument = call->aggregate_call.args.items[0];
    NodeList filter = call->aggregate_call.filter;
    if (call->aggregate_call.function->id == AGGREGATE_COUNT && argument->kind == NODE_LITERAL &&
        !filter.count && !argument->literal.value.is_null) {
        return nullptr;
    }
    for (size_t i = filter.count; i-- > 0;) {
        argument =
            make_if(cx, filter.items[i], argument, make_literal(cx, value_null(), argument->type));
    }
    return argument;
}

/* All arguments come before any update, so a row that is declined has changed no state. */
static Updates write_arguments(Writer *writer, const FusedOperator *aggregate) {
    NodeList aggs = aggregate->plan->aggregate_exec.aggs;
    Updates updates = {};
    pay_owed(writer);
    for (size_t a = 0; a < aggs.count; a++) {
        size_t offset = aggregate->state_offsets[a];
        bool is_new = offset != SIZE_MAX;
        for (size_t earlier = 0; earlier < updates.count; earlier++) {
            is_new &= updates.items[earlier].offset != offset;
        }
        if (is_new) {
            Node *argument = argument_of(writer->cx, aggs.items[a]);
            Update update = {aggregate_call_of(aggs.items[a]), a, .offset = offset};
            update.argument = argument ? write_expression(writer, argument) : (Operand){};
            PUSH(writer->cx, updates, update);
        }
    }
    return updates;
}

static const char *word_of(Context *cx, Operand operand) {
    return operand.holder == HOLDER_REAL ? string_format(cx, "word_of_real(%s)", operand.value)
                                         : operand.value;
}

static const char *or_if_null(Context *cx, const char *value, const char *null, const char *other) {
    return null ? string_format(cx, "%s ? %s : %s", null, other, value) : value;
}

static const char *update_text(Context *cx, const Update *update) {
    FunctionId id = update->call->aggregate_call.function->id;
    const char *state = update->state;
    const char *value = update->argument.value;
    Holder holder = update->argument.holder;
    switch ((StateKind)(state_for(update->call) - states)) {
    case STATE_COUNT:
        return string_format(cx, "*%s += %s;", state, id == AGGREGATE_COUNT ? "1" : value);
    case STATE_EXACT:
        return string_format(cx, "add_%s(%s, %s), %s->count++;",
                             holder == HOLDER_WIDE ? "wide" : "narrow", state, value, state);
    case STATE_REAL:
        return string_format(cx, "%s->sum += %s, %s->count++;", state, value, state);
    case STATE_FOLDED:
        return string_format(cx, "fold_into(AGGREGATE_%s, %s, %s);", fold_names[id], state,
                             word_of(cx, update->argument));
    default:
        return string_format(cx, "add_value(%s, %s);", state, value);
    }
}

static void write_update(Writer *writer, const Update *update, bool merges) {
    const char *text = merges
                           ? string_format(writer->cx, "run->merge(run, %zu, %s, &%s);",
                                           update->position, update->state, update->argument.value)
                           : update_text(writer->cx, update);
    if (update->argument.null) {
        emit(writer, "if (!%s) %s", update->argument.null, text);
    } else {
        emit(writer, "%s", text);
    }
}

static const char *state_name(Writer *writer, const Update *update) {
    return fresh_name(writer, update->call->aggregate_call.function->name);
}

/* Of a fold: the word that changes nothing. */
static const char *neutral_word(FunctionId id) {
    return id == AGGREGATE_MIN                                   ? "INT64_MAX"
           : id == AGGREGATE_MAX                                 ? "INT64_MIN"
           : id == AGGREGATE_BOOL_AND || id == AGGREGATE_BIT_AND ? "-1"
                                                                 : "0";
}

/* The batch is added up in variables, and those go to the state in `after`. So a batch that is
 * declined has changed nothing. */
static void write_total(Writer *writer, Update *update, Text *after) {
    Context *cx = writer->cx;
    const struct State *state = state_for(update->call);
    FunctionId id = update->call->aggregate_call.function->id;
    const char *kept = string_format(cx, "(%s *)(run->states + %zu)", state->type, update->offset);
    const char *name = update->state = state_name(writer, update);
    const char *null = update->argument.null;
    if (state == &states[STATE_EXACT] && update->argument.holder != HOLDER_WIDE) {
        emit_outside(writer, "Int128 %s = 0;", name);
        emit(writer, "%s += %s;", name, or_if_null(cx, update->argument.value, null, "0"));
        text_format(after, "add_wide(%s, %s);\n(%s)->count += %s_rows;\n", kept, name, kept, name);
    } else if (state == &states[STATE_FOLDED]) {
        emit_outside(writer, "int64_t %s = %s;", name, neutral_word(id));
        emit(writer, "%s = fold(AGGREGATE_%s, %s, %s);", name, fold_names[id], name,
             or_if_null(cx, word_of(cx, update->argument), null, neutral_word(id)));
        text_format(after, "if (%s_rows) fold_into(AGGREGATE_%s, %s, %s);\n", name, fold_names[id],
                    kept, name);
    } else {
        emit_outside(writer, "%s %s[1] = {*%s};", state->type, name, kept);
        write_update(writer, update, false);
        text_format(after, "*%s = *%s;\n", kept, name);
        return;
    }
    emit_outside(writer, "int64_t %s_rows = 0;", name);
    emit(writer, "%s_rows += %s%s;", name, null ? "!" : "1", null ? null : "");
}

static void write_totals(Writer *writer, const FusedOperator *aggregate) {
    emit_outside(writer, "run->find_groups(run, nullptr, rows);");
    apply_test(writer);
    comment_node(writer, &writer->body, aggregate->plan);
    Updates updates = write_arguments(writer, aggregate);
    Text after = text_make(writer->cx);
    for (size_t u = 0; u < updates.count; u++) {
        write_total(writer, &updates.items[u], &after);
    }
    end_loop(writer, false);
    text_add(&writer->statements, text_string(&after));
}

void write_aggregate(Writer *writer, const FusedOperator *aggregate) {
    Node *plan = aggregate->plan;
    NodeList keys = plan->aggregate_exec.keys;
    bool merges = plan->aggregate_exec.mode == AGGREGATE_MODE_FINAL;
    if (!keys.count && !merges) {
        write_totals(writer, aggregate);
        return;
    }
    if (keys.count) {
        emit_outside(writer, "run->find_groups(run, %s, rows);", write_keys(writer, keys, plan));
        emit_outside(writer, "const uint32_t *groups = run->groups;\nsize_t stride = run->stride;");
    } else {
        end_loop(writer, true);
        comment_node(writer, &writer->statements, plan);
        emit_outside(writer, "run->find_groups(run, nullptr, rows);");
    }
    emit_outside(writer, "char *states = run->states;");
    emit(writer, "run->resume = row;");
    Updates updates = write_arguments(writer, aggregate);
    emit(writer, "char *group = states%s;", keys.count ? " + groups[row] * stride" : "");
    for (size_t u = 0; u < updates.count; u++) {
        Update *update = &updates.items[u];
        const char *type = state_for(update->call)->type;
        update->state = state_name(writer, update);
        emit(writer, "%s *%s = (%s *)(group + %zu);", type, update->state, type, update->offset);
        write_update(writer, update, merges);
    }
    end_loop(writer, false);
}
