/* The accumulators that add up: counts, sums and averages, variances and covariances. */
#include "runtime/aggregate.h"

#include "runtime/states.h"
#include "types/decimal.h"

#include <math.h>

/* ---- Counts ---- */

static void update_count(Context *, const Aggregate *call, States states, const GroupId *groups,
                         const Vector *arguments, Selection selection) {
    if (call->id == AGGREGATE_COUNT_IF) {
        const int8_t *truths = arguments->values;
        for (size_t i = 0; i < selection.count; i++) {
            size_t row = selected_row(selection, i);
            *(int64_t *)state_of(states, groups, row) += truths[row];
        }
    } else if (groups) {
        FOR_NTH_ROW(i, row, selection, *(int64_t *)state_of(states, groups, row) += 1);
    } else {
        *(int64_t *)states.first += (int64_t)selection.count;
    }
}

static void combine_count(Context *, const Aggregate *, void *into, const void *from) {
    *(int64_t *)into += *(const int64_t *)from;
}

static void finish_count(Context *, const Aggregate *, States states, Selection selection,
                         Vector *result) {
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        ((int64_t *)result->values)[row] = *(const int64_t *)(states.first + row * states.stride);
    }
}

const Accumulator count_accumulator = {sizeof(int64_t), update_count, combine_count, finish_count,
                                       false};

/* ---- Sums of integers, decimals and intervals ---- */

ALWAYS_INLINE void add_words(States states, const GroupId *groups, const void *values,
                             const uint8_t *nulls, Layout layout, Selection selection) {
    if (groups) {
        FOR_NTH_ROW(i, row, selection, {
            int64_t null = nulls ? nulls[row] : 0;
            ExactSum *sum = state_of(states, groups, row);
            add_narrow(sum, word_load(values, layout, row) & (null - 1));
            sum->count += 1 - null;
        });
        return;
    }
    /* Within a batch, the sum of the upper halves tells how often the plain sum has wrapped. */
    uint64_t wrapped = 0;
    int64_t upper = 0;
    int64_t missing = 0;
    FOR_SELECTED(row, selection, {
        int64_t null = nulls ? nulls[row] : 0;
        int64_t value = word_load(values, layout, row) & (null - 1);
        wrapped += (uint64_t)value;
        upper += value >> 32;
        missing += null;
    });
    Int128 rough = (Int128)upper * ((Int128)1 << 32);
    add_wide((ExactSum *)states.first, rough + (wrapped - (uint64_t)rough));
    ((ExactSum *)states.first)->count += (int64_t)selection.count - missing;
}

VECTORIZED static void update_exact_sum(Context *, const Aggregate *, States states,
                                        const GroupId *groups, const Vector *arguments,
                                        Selection selection) {
    const void *values = arguments->values;
    const uint8_t *nulls = arguments->nulls;
    if (arguments->layout == LAYOUT_INT64 && !nulls) {
        add_words(states, groups, values, nullptr, LAYOUT_INT64, selection);
    } else if (arguments->layout == LAYOUT_INT64) {
        add_words(states, groups, values, nulls, LAYOUT_INT64, selection);
    } else if (arguments->layout == LAYOUT_INT32 && !nulls) {
        add_words(states, groups, values, nullptr, LAYOUT_INT32, selection);
    } else if (arguments->layout == LAYOUT_INT32) {
        add_words(states, groups, values, nulls, LAYOUT_INT32, selection);
    } else {
        for (size_t i = 0; i < selection.count; i++) {
            size_t row = selected_row(selection, i);
            if (!nulls || !nulls[row]) {
                ExactSum *sum = state_of(states, groups, row);
                add_wide(sum, key_wide(arguments, row));
                sum->count++;
            }
        }
    }
}

static void combine_exact_sum(Context *, const Aggregate *, void *into, const void *from) {
    ExactSum *sum = into;
    const ExactSum *more = from;
    add_narrow(sum, more->low);
    add_high(sum, more->high);
    sum->count += more->count;
}

static bool is_average(const Aggregate *call) {
    return call->id == AGGREGATE_AVG || call->id == AGGREGATE_TRY_AVG;
}

static Value overflow(Context *cx, const Aggregate *call) {
    if (call->id == AGGREGATE_TRY_SUM || call->id == AGGREGATE_TRY_AVG) {
        return value_null();
    }
    const char *name = is_average(call) ? "avg" : "sum";
    const char *class_name = "ARITHMETIC_OVERFLOW";
    if (type_is_interval(call->result)) {
        class_name = "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION";
    }
    raise_error_at(cx, call->span, class_name,
                   "The %s overflows %s. Use try_%s to get NULL instead.", name,
                   type_name(cx, call->result), name);
}

static Value exact_result(Context *cx, const Aggregate *call, const ExactSum *sum) {
    if (!sum->count) {
        return value_null();
    }
    if (sum->high == OVERFLOWED || sum->high == INT64_MIN) {
        return overflow(cx, call);
    }
    Int128 total = (Int128)sum->high * ((Int128)1 << 64) + sum->low;
    if (call->result.kind == TYPE_DOUBLE) {
        return value_real((double)total / (double)sum->count);
    }
    if (call->result.kind == TYPE_DECIMAL) {
        bool fits = decimal_fits(total, MIN(call->types[0].precision + 10, DECIMAL_MAX_PRECISION));
        if (fits && is_average(call)) {
            fits = decimal_divide((Decimal){total, call->types[0].scale}, (Decimal){sum->count, 0},
                                  call->result, ROUND_HALF_UP, &total);
        }
        return fits ? value_decimal(total) : overflow(cx, call);
    }
    if (total != (call->result.kind == TYPE_YEAR_MONTH ? (int32_t)total : (int64_t)total)) {
        return overflow(cx, call);
    }
    if (is_average(call)) {
        total = (2 * total + (total < 0 ? -sum->count : sum->count)) / (2 * (Int128)sum->count);
    }
    return value_integer((int64_t)total);
}

FINISH_EACH(finish_each_exact_sum, exact_result)

/* Plain sums that all fit 64 bits, and their type, need no further thought. */
static void finish_exact_sum(Context *cx, const Aggregate *call, States states, Selection selection,
                             Vector *result) {
    bool plain = !is_average(call) && call->result.kind != TYPE_YEAR_MONTH;
    bool narrow = call->result.kind == TYPE_DECIMAL && result->layout == LAYOUT_INT64;
    int64_t most = narrow ? (int64_t)decimal_powers[call->result.precision] - 1 : INT64_MAX;
    int64_t *values = result->values;
    uint8_t *nulls = result->nulls;
    for (size_t i = 0; plain && i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        const ExactSum *sum = (const ExactSum *)(states.first + row * states.stride);
        values[row] = sum->low;
        nulls[row] = sum->count == 0;
        plain = sum->high == 0 && sum->low <= most && sum->low >= -most;
    }
    if (plain) {
        result->layout = LAYOUT_INT64;
    } else {
        finish_each_exact_sum(cx, call, states, selection, result);
    }
}

const Accumulator exact_sum_accumulator = {sizeof(ExactSum), update_exact_sum, combine_exact_sum,
                                           finish_exact_sum, true};

/* ---- Sums of doubles ---- */

static void update_real_sum(Context *, const Aggregate *, States states, const GroupId *groups,
                            const Vector *arguments, Selection selection) {
    const double *values = arguments->values;
    if (!groups) {
        RealSum *state = (RealSum *)states.first;
        double sum = state->sum;
        for (size_t i = 0; i < selection.count; i++) {
            sum += values[selected_row(selection, i)];
        }
        *state = (RealSum){sum, state->count + (int64_t)selection.count};
        return;
    }
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        RealSum *state = state_of(states, groups, row);
        state->sum += values[row];
        state->count++;
    }
}

static void combine_real_sum(Context *, const Aggregate *, void *into, const void *from) {
    ((RealSum *)into)->sum += ((const RealSum *)from)->sum;
    ((RealSum *)into)->count += ((const RealSum *)from)->count;
}

static Value real_result(Context *, const Aggregate *call, const RealSum *state) {
    if (!state->count) {
        return value_null();
    }
    return value_real(is_average(call) ? state->sum / (double)state->count : state->sum);
}

FINISH_EACH(finish_real_sum, real_result)

const Accumulator real_sum_accumulator = {sizeof(RealSum), update_real_sum, combine_real_sum,
                                          finish_real_sum, false};

/* ---- Variances, by Welford's updates and Chan's combination ---- */

static void update_moments(Context *, const Aggregate *, States states, const GroupId *groups,
                           const Vector *arguments, Selection selection) {
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        add_value(state_of(states, groups, row), ((const double *)arguments->values)[row]);
    }
}

static void combine_moments(Context *, const Aggregate *, void *into, const void *from) {
    Moments *a = into;
    const Moments *b = from;
    if (a->count == 0) {
        *a = *b;
    } else if (b->count > 0) {
        double distance = b->mean - a->mean;
        double step = distance / (a->count + b->count);
        a->squares += b->squares + distance * step * a->count * b->count;
        a->mean += step * b->count;
        a->count += b->count;
    }
}

static Value moments_result(Context *, const Aggregate *call, const Moments *moments) {
    bool of_sample = call->id == AGGREGATE_VAR_SAMP || call->id == AGGREGATE_STDDEV_SAMP;
    if (moments->count <= of_sample) {
        return value_null();
    }
    double variance = moments->squares / (moments->count - of_sample);
    return value_real(call->id >= AGGREGATE_STDDEV_POP ? sqrt(variance) : variance);
}

FINISH_EACH(finish_moments, moments_result)

const Accumulator moments_accumulator = {sizeof(Moments), update_moments, combine_moments,
                                         finish_moments, false};

typedef struct Comoments {
    Moments x, y;
    double products;
} Comoments;

static void update_comoments(Context *, const Aggregate *, States states, const GroupId *groups,
                             const Vector *arguments, Selection selection) {
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        Comoments *state = state_of(states, groups, row);
        double y = ((const double *)arguments[1].values)[row];
        double x_distance = add_value(&state->x, ((const double *)arguments[0].values)[row]);
        add_value(&state->y, y);
        state->products += x_distance * (y - state->y.mean);
    }
}

static void combine_comoments(Context *cx, const Aggregate *call, void *into, const void *from) {
    Comoments *a = into;
    const Comoments *b = from;
    a->products += b->products;
    if (a->x.count > 0 && b->x.count > 0) {
        a->products += (b->x.mean - a->x.mean) *
                       ((b->y.mean - a->y.mean) / (a->x.count + b->x.count)) * a->x.count *
                       b->x.count;
    }
    combine_moments(cx, call, &a->x, &b->x);
    combine_moments(cx, call, &a->y, &b->y);
}

static Value comoments_result(Context *cx, const Aggregate *call, const Comoments *state) {
    double lost = call->id != AGGREGATE_COVAR_POP;
    if (state->x.count <= lost) {
        return value_null();
    }
    if (call->id != AGGREGATE_CORR) {
        return value_real(state->products / (state->x.count - lost));
    }
    double spread = sqrt(state->x.squares * state->y.squares);
    if (spread == 0) {
        raise_error_at(cx, call->span, "DIVIDE_BY_ZERO",
                       "corr divides by zero, because one of its arguments never varies.");
    }
    return value_real(state->products / spread);
}

FINISH_EACH(finish_comoments, comoments_result)

const Accumulator comoments_accumulator = {sizeof(Comoments), update_comoments, combine_comoments,
                                           finish_comoments, false};
