/* The names, types and traits of aggregates and window functions. src/runtime computes them. */
#include "expr/functions/library.h"
#include "types/decimal.h"

/* A timestamp counts as its seconds. */
static void timestamp_to_double(Signature *signature) {
    if (signature->wanted[0].kind == TYPE_TIMESTAMP) {
        signature->wanted[0] = type_of(TYPE_DOUBLE);
    }
}

REFINE(refine_sum) {
    timestamp_to_double(signature);
    Type type = signature->wanted[0];
    if (type.kind == TYPE_DECIMAL) {
        signature->result = decimal_bounded(type.precision + 10, type.scale);
    }
    return true;
}

REFINE(refine_average) {
    timestamp_to_double(signature);
    Type type = signature->wanted[0];
    if (type.kind == TYPE_DECIMAL) {
        signature->result = decimal_bounded(type.precision + 4, type.scale + 4);
    }
    return true;
}

/* Ten spare digits take more rows to fill than a table can have. */
CAN_FAIL(sum_can_fail) {
    Type type = signature->given[0];
    if (type.kind == TYPE_DECIMAL) {
        return type.precision + 10 > DECIMAL_MAX_PRECISION;
    }
    return type_is_interval(type) || (type.kind == TYPE_BIGINT && function->id == AGGREGATE_SUM);
}

static bool reject_value(Context *cx, const Function *function, Signature *signature,
                         const char *wanted) {
    return signature_reject(cx, signature, "DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
                            "The last argument of `%s` must be %s.", function->name, wanted);
}

static bool is_null_constant(const Signature *signature, size_t position) {
    return position < signature->count && signature->constants[position] &&
           signature->constants[position]->is_null;
}

REFINE(refine_percentile) {
    const Value *fraction = signature_constant(signature, 1);
    bool bad =
        fraction ? !(fraction->real >= 0 && fraction->real <= 1) : is_null_constant(signature, 1);
    return !bad || reject_value(cx, function, signature, "from 0 to 1");
}

REFINE(refine_positive_last) {
    size_t last = signature->count - 1;
    const Value *number = signature_constant(signature, last);
    bool bad = number ? number->integer < 1 : is_null_constant(signature, last);
    return !bad || reject_value(cx, function, signature, "positive");
}

REFINE(refine_offset) {
    if (is_null_constant(signature, 1)) {
        return signature_reject(cx, signature, "DATATYPE_MISMATCH.UNEXPECTED_NULL",
                                "The offset of `%s` must not be NULL.", function->name);
    }
    if (signature->count < 3) {
        return true;
    }
    signature->wanted[2] = signature->wanted[0];
    return cast_allowed_implicitly(signature->given[2], signature->wanted[0]) ||
           signature_reject(
               cx, signature, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
               "The default of `%s` must have the type of its first argument, but it got (%s).",
               function->name, signature_types(cx, signature));
}

#define AGGREGATE(name, forms, which, ...)                                                         \
    FUNCTION(name, forms, nullptr, __VA_ARGS__, .id = AGGREGATE_##which)
#define WINDOW(name, forms, which, ...)                                                            \
    FUNCTION(name, forms, nullptr, __VA_ARGS__, .id = WINDOW_##which)

#define DOUBLE_FORMS "double -> double; =timestamp -> double"
#define SUM_FORMS "=integral -> bigint; =decimal -> _; =interval -> same; " DOUBLE_FORMS
#define AVERAGE_FORMS                                                                              \
    "=integral -> double; =decimal -> _; =year_month -> year_month; =day_time -> "                 \
    "day_time; " DOUBLE_FORMS
#define PICK_FORMS "any, =boolean!? -> same"

enum {
    SKIPS = TRAIT_SKIPS_NULLS,
    FOLDS = TRAIT_SKIPS_NULLS | TRAIT_ADDS_NO_NULL,
    IDEMPOTENT = FOLDS | TRAIT_IGNORES_DUPLICATES,
    TOTAL = TRAIT_SKIPS_NULLS | TRAIT_NEVER_NULL,
    ORDERED = TRAIT_ORDER_MATTERS,
};

// clang-format off
const Function aggregate_functions[] = {
    AGGREGATE("count", "any, any* -> bigint", COUNT, TOTAL),
    AGGREGATE("count_if", "boolean -> bigint", COUNT_IF, TOTAL),
    AGGREGATE("sum", SUM_FORMS, SUM, FOLDS | FAILS, .refine = refine_sum, .can_fail = sum_can_fail),
    AGGREGATE("try_sum", SUM_FORMS, TRY_SUM, SKIPS, .refine = refine_sum),
    AGGREGATE("avg", AVERAGE_FORMS, AVG, FOLDS | FAILS, .aliases = "mean", .refine = refine_average,
              .can_fail = sum_can_fail),
    AGGREGATE("try_avg", AVERAGE_FORMS, TRY_AVG, SKIPS, .refine = refine_average),
    AGGREGATE("min", "any -> same", MIN, IDEMPOTENT),
    AGGREGATE("max", "any -> same", MAX, IDEMPOTENT),
    AGGREGATE("min_by", "any, any -> same", MIN_BY, ORDERED),
    AGGREGATE("max_by", "any, any -> same", MAX_BY, ORDERED),
    AGGREGATE("first", PICK_FORMS, FIRST, ORDERED, .aliases = "first_value"),
    AGGREGATE("last", PICK_FORMS, LAST, ORDERED, .aliases = "last_value"),
    AGGREGATE("any_value", PICK_FORMS, ANY_VALUE, ORDERED),
    AGGREGATE("bool_and", "boolean -> boolean", BOOL_AND, IDEMPOTENT, .aliases = "every"),
    AGGREGATE("bool_or", "boolean -> boolean", BOOL_OR, IDEMPOTENT, .aliases = "any some"),
    AGGREGATE("bit_and", "integral -> same", BIT_AND, IDEMPOTENT),
    AGGREGATE("bit_or", "integral -> same", BIT_OR, IDEMPOTENT),
    AGGREGATE("bit_xor", "integral -> same", BIT_XOR, FOLDS),
    AGGREGATE("var_pop", "double -> double", VAR_POP, FOLDS),
    AGGREGATE("var_samp", "double -> double", VAR_SAMP, SKIPS, .aliases = "variance"),
    AGGREGATE("stddev_pop", "double -> double", STDDEV_POP, FOLDS),
    AGGREGATE("stddev_samp", "double -> double", STDDEV_SAMP, SKIPS, .aliases = "stddev std"),
    AGGREGATE("covar_pop", "double, double -> double", COVAR_POP, FOLDS),
    AGGREGATE("covar_samp", "double, double -> double", COVAR_SAMP, SKIPS),
    AGGREGATE("corr", "double, double -> double", CORR, SKIPS),
    AGGREGATE("collect_list", "T -> [T]", COLLECT_LIST, TOTAL | ORDERED, .aliases = "array_agg"),
    AGGREGATE("collect_set", "T -> [T]", COLLECT_SET, TOTAL | ORDERED | TRAIT_IGNORES_DUPLICATES),
    AGGREGATE("median", "double -> double", MEDIAN, FOLDS),
    AGGREGATE("percentile", "double, double! -> double", PERCENTILE, FOLDS, .refine = refine_percentile),

    WINDOW("row_number", "-> int", ROW_NUMBER, TRAIT_NEVER_NULL),
    WINDOW("rank", "-> int", RANK, TRAIT_NEVER_NULL),
    WINDOW("dense_rank", "-> int", DENSE_RANK, TRAIT_NEVER_NULL),
    WINDOW("percent_rank", "-> double", PERCENT_RANK, TRAIT_NEVER_NULL),
    WINDOW("cume_dist", "-> double", CUME_DIST, TRAIT_NEVER_NULL),
    WINDOW("ntile", "=int!? -> int", NTILE, TRAIT_NEVER_NULL, .refine = refine_positive_last),
    WINDOW("lag", "any, int!?, any? -> same", LAG, 0, .refine = refine_offset),
    WINDOW("lead", "any, int!?, any? -> same", LEAD, 0, .refine = refine_offset),
    WINDOW("nth_value", "any, int! -> same", NTH_VALUE, 0, .refine = refine_positive_last),
    {},
};
// clang-format on
