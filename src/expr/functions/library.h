/* What the files of functions share. Each file has a table, with a row for each function, that ends
 * in an empty row. docs/functions.md tells how to add one. */
#ifndef PLANLAB_EXPR_FUNCTIONS_LIBRARY_H
#define PLANLAB_EXPR_FUNCTIONS_LIBRARY_H

#include "expr/kernel.h"
#include "types/characters.h"
#include "types/coercion.h"

// clang-format off
#define FUNCTION_TABLES(X) \
    X(aggregate) X(array) X(bit) X(case) X(datetime) X(datetime_field) X(datetime_text) \
    X(encoding) X(format_number) X(format_string) X(general) X(like) X(math) X(operator) X(regex) \
    X(search) X(string)
// clang-format on
#define X(topic) extern const Function topic##_functions[];
FUNCTION_TABLES(X)
#undef X

#define FUNCTION(its_name, its_forms, its_scalar, ...)                                             \
    {.name = (its_name), .forms = (its_forms), .scalar = (its_scalar), .traits = __VA_ARGS__}

enum {
    STRICT = TRAIT_PROPAGATES_NULL | TRAIT_ADDS_NO_NULL, /* NULL exactly when an argument is */
    PARTIAL = TRAIT_PROPAGATES_NULL, /* NULL then, and for other arguments too */
    TRYING = TRAIT_PROPAGATES_NULL | TRAIT_TRYING,
    FAILS = TRAIT_CAN_FAIL,
};

/* Defines a scalar function, whose body need not use both parameters. */
#define SCALAR(name)                                                                               \
    static Value name([[maybe_unused]] Invocation *call, [[maybe_unused]] const Value *arguments)

#define REFINE(name)                                                                               \
    static bool name([[maybe_unused]] Context *cx, [[maybe_unused]] const Function *function,      \
                     Signature *signature)

#define CAN_FAIL(name)                                                                             \
    static bool name([[maybe_unused]] Context *cx, [[maybe_unused]] const Function *function,      \
                     const Signature *signature)

static inline int variant_of(const Invocation *call) { return call->function->variant; }
static inline Chars chars_in(const Value *value) { return chars_of(&value->string); }

static inline int64_t integer_or(const Invocation *call, const Value *arguments, size_t position,
                                 int64_t otherwise) {
    return position < call->count ? arguments[position].integer : otherwise;
}

/* As Java converts a double to a long. */
static inline int64_t saturated(double real) {
    return real != real     ? 0
           : real >= 0x1p63 ? INT64_MAX
           : real < -0x1p63 ? INT64_MIN
                            : (int64_t)real;
}

/* These raise an error past LONGEST_RESULT. */
void check_result_size(Invocation *call, uint64_t size, const char *units);
char *string_space(Invocation *call, uint64_t size);
Value *array_space(Invocation *call, uint64_t count);

/* For a result that is a date, a timestamp, an interval or a count of time. */
Value time_overflows(Invocation *call);

static inline Value checked_time(Invocation *call, Int128 result) {
    return type_holds(call->result, result) ? value_integer((int64_t)result) : time_overflows(call);
}

/* From text that isn't empty. A bad sequence reads as U+FFFD. */
int32_t take_code_point(Chars *chars);
void text_add_code_point(Text *text, int32_t point);

/* `can_fail` for a function whose errors don't depend on its first argument: it tries the others,
 * if they are constants. */
bool fails_on_pattern(Context *cx, const Function *function, const Signature *signature);

/* `can_fail` for a function whose result grows with an int argument, and may pass the limit. */
bool size_is_open(Context *cx, const Function *function, const Signature *signature);

/* A `refine` that gives all arguments and the result their widest type. A string yields. */
bool widen_arguments(Context *cx, const Function *function, Signature *signature);

/* In the files of their topics. */
Value concat_arrays(Invocation *call, const Value *arguments);
Value reverse_array(Invocation *call, const Value *arguments);
Value extreme_value(Invocation *call, const Value *arguments);
const char *date_part_function(const Value *name); /* "year" for 'yr'; NULL if there is none */
Value string_in_case(Invocation *call, const String *string, bool upper);

#endif
