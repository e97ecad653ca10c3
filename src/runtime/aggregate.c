/* Which accumulator serves which function, and what all of them need of their arguments. */
#include "runtime/aggregate.h"

static const Accumulator *accumulator_for(FunctionId id, Type argument) {
    switch (id) {
    case AGGREGATE_COUNT:
    case AGGREGATE_COUNT_IF:
        return &count_accumulator;
    case AGGREGATE_SUM ... AGGREGATE_TRY_AVG:
        return type_is_floating(argument) ? &real_sum_accumulator : &exact_sum_accumulator;
    case AGGREGATE_MIN:
    case AGGREGATE_MAX:
        if (type_layout(argument) == LAYOUT_INT128) {
            return &wide_accumulator;
        }
        return layout_has_words(type_layout(argument)) ? &word_accumulator : &choice_accumulator;
    case AGGREGATE_MIN_BY:
    case AGGREGATE_MAX_BY:
        return &keyed_choice_accumulator;
    case AGGREGATE_FIRST ... AGGREGATE_ANY_VALUE:
        return &choice_accumulator;
    case AGGREGATE_BOOL_AND ... AGGREGATE_BIT_XOR:
        return &word_accumulator;
    case AGGREGATE_VAR_POP ... AGGREGATE_STDDEV_SAMP:
        return &moments_accumulator;
    case AGGREGATE_COVAR_POP ... AGGREGATE_CORR:
        return &comoments_accumulator;
    case AGGREGATE_COLLECT_SET:
        return &set_accumulator;
    default:
        return &list_accumulator;
    }
}

Aggregate aggregate_make(FunctionId id, const Type *types, size_t count, const Value *option,
                         Type result) {
    Aggregate call = {.id = id, .result = result, .argument_count = count, .fraction = 0.5};
    for (size_t a = 0; a < MIN(count, COUNT_OF(call.types)); a++) {
        call.types[a] = types[a];
    }
    call.accumulator = accumulator_for(id, call.types[0]);
    call.strict_count = count;
    if (id >= AGGREGATE_FIRST && id <= AGGREGATE_ANY_VALUE) {
        call.argument_count = 1;
        call.strict_count = option && !option->is_null && option->integer;
    } else if (id == AGGREGATE_PERCENTILE) {
        call.argument_count = call.strict_count = 1;
        call.fraction = option->real;
    } else if (call.accumulator == &keyed_choice_accumulator) {
        call.strict_count = 1;
    }
    return call;
}

/* A wide decimal that is held in 64 bits stays so. */
static Vector flatten_in_layout(Context *cx, Vector vector, Selection selection,
                                VectorBuffer *buffer) {
    if (vector.encoding == ENCODING_FLAT) {
        return vector;
    }
    Type type = vector.type;
    if (vector.layout == LAYOUT_INT64 && type_layout(type) == LAYOUT_INT128) {
        vector.type = type_of(TYPE_BIGINT);
    }
    Vector flat = vector_flatten(cx, &vector, selection, buffer);
    flat.type = type;
    return flat;
}

Selection aggregate_prepare(Context *cx, const Aggregate *call, Vector *arguments,
                            Selection selection, VectorBuffer *buffers, RowIndex *out) {
    size_t strict_count = call->accumulator->skips_nulls ? 0 : call->strict_count;
    for (size_t a = call->argument_count - strict_count; a < call->argument_count; a++) {
        selection = key_drop_nulls(&arguments[a], selection, out);
        arguments[a].nulls = nullptr;
    }
    for (size_t a = 0; call->id != AGGREGATE_COUNT && a < call->argument_count; a++) {
        arguments[a] = flatten_in_layout(cx, arguments[a], selection, &buffers[a]);
    }
    return selection;
}

Vector aggregate_results(Context *cx, const Aggregate *call, States states, Selection selection,
                         VectorBuffer *buffer) {
    Vector result = vector_in_buffer(cx, call->result, buffer);
    size_t end = selection_end(selection);
    memset(result.nulls, 0, end);
    call->accumulator->finish(cx, call, states, selection, &result);
    result.nulls = memchr(result.nulls, 1, end) ? result.nulls : nullptr;
    if (result.layout != LAYOUT_INT128) {
        return result;
    }
    const Int128 *wide = result.values;
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        if (wide[row] != (int64_t)wide[row]) {
            return result;
        }
    }
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        ((int64_t *)result.values)[row] = (int64_t)wide[row];
    }
    result.layout = LAYOUT_INT64;
    return result;
}
