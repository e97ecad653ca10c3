/* Helpers for scalar functions and their signatures. */
#include "expr/functions/library.h"

#include <utf8proc.h>

void check_result_size(Invocation *call, uint64_t size, const char *units) {
    if (size > LONGEST_RESULT) {
        raise_error_at(call->cx, call->span, "COLLECTION_SIZE_LIMIT_EXCEEDED.FUNCTION",
                       "The result of `%s` would have %llu %s; the limit is %d.",
                       call->function->name, (unsigned long long)size, units, LONGEST_RESULT);
    }
}

char *string_space(Invocation *call, uint64_t size) {
    check_result_size(call, size, "bytes");
    return allocate(call->cx, size);
}

Value *array_space(Invocation *call, uint64_t count) {
    check_result_size(call, count, "items");
    return NEW_UNINITIALIZED(call->cx, Value, count);
}

bool size_is_open(Context *, const Function *, const Signature *signature) {
    enum { MODEST = 10000 };
    const Value *count = signature_constant(signature, MIN(signature->count - 1, 1));
    return !count || count->integer > MODEST;
}

Value time_overflows(Invocation *call) {
    const Function *function = call->function;
    return invocation_fail(call,
                           type_is_interval(call->result)
                               ? "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION"
                               : "DATETIME_OVERFLOW",
                           "The result of `%s` overflows the type \"%s\".",
                           function->operator ? function->operator : function->name,
                           type_sql_name(call->cx, call->result));
}

int32_t take_code_point(Chars *chars) {
    int32_t point = 0;
    chars->at += decode_character(chars->at, chars_size(*chars), &point);
    return point < 0 ? 0xFFFD : point;
}

void text_add_code_point(Text *text, int32_t point) {
    uint8_t *out = (uint8_t *)text_reserve(text, 4);
    text->length += utf8proc_encode_char(point, out);
}

bool widen_arguments(Context *cx, const Function *function, Signature *signature) {
    signature->result = type_widest(signature->given, signature->count);
    for (size_t i = 0; i < signature->count; i++) {
        signature->wanted[i] = signature->result;
    }
    return signature->result.kind != TYPE_UNKNOWN ||
           signature_reject(cx, signature, "DATATYPE_MISMATCH.DATA_DIFF_TYPES",
                            "The arguments of `%s` have no common type: (%s).", function->name,
                            signature_types(cx, signature));
}

typedef struct Trial {
    Invocation call;
    const Value *arguments;
} Trial;

static void run_trial(Context *, void *argument) {
    Trial *trial = argument;
    trial->call.function->scalar(&trial->call, trial->arguments);
}

bool fails_on_pattern(Context *cx, const Function *function, const Signature *signature) {
    Value *arguments = NEW_ARRAY(cx, Value, signature->count);
    for (size_t i = 1; i < signature->count; i++) {
        if (!signature_constant(signature, i)) {
            return true;
        }
        arguments[i] = *signature->constants[i];
    }
    Invocation call = {.cx = cx,
                       .function = function,
                       .count = signature->count,
                       .types = signature->given,
                       .result = signature->result,
                       .lasting = cx->arena};
    return !try_to(cx, run_trial, &(Trial){call, arguments});
}
