/* The descriptor of an SQL function, which call nodes point to. See also expr/registry.h. */
#ifndef PLANLAB_TYPES_FUNCTION_H
#define PLANLAB_TYPES_FUNCTION_H

#include "types/characters.h"

typedef enum FunctionClass {
    FUNCTION_SCALAR,
    FUNCTION_AGGREGATE, /* may also stand before OVER */
    FUNCTION_WINDOW,
} FunctionClass;

typedef enum FunctionTrait {
    TRAIT_PROPAGATES_NULL = 1 << 0,  /* a scalar: NULL whenever an argument is */
    TRAIT_ADDS_NO_NULL = 1 << 1,     /* a scalar: NULL only if an argument is. An aggregate: only
                                        if it sees no row without a NULL argument. */
    TRAIT_NEVER_NULL = 1 << 2,       /* an aggregate: not even over no rows */
    TRAIT_CAN_FAIL = 1 << 3,         /* for some arguments; `can_fail` knows more of a given call */
    TRAIT_NONDETERMINISTIC = 1 << 4, /* two calls with equal arguments may differ */
    TRAIT_IGNORES_DUPLICATES = 1 << 5, /* an aggregate: DISTINCT changes nothing */
    TRAIT_ORDER_MATTERS = 1 << 6,      /* an aggregate: the result depends on the order of rows */
    TRAIT_SKIPS_NULLS = 1 << 7,        /* an aggregate: a row with any NULL argument is left out */
    TRAIT_TRYING = 1 << 8,             /* a scalar that gives NULL where it would fail */
    TRAIT_TRIES_CASTS = 1 << 9,        /* and also where a string argument doesn't convert */
} FunctionTrait;

/* What the engine and the reference evaluator switch on. Each comment gives the types of the
 * arguments after coercion, and of the result. */
typedef enum FunctionId {
    SCALAR_FUNCTION,

    AGGREGATE_COUNT,    /* any, ... -> bigint */
    AGGREGATE_COUNT_IF, /* boolean -> bigint */
    AGGREGATE_SUM,      /* an integer -> bigint; double; decimal(p,s) -> (p+10,s); an interval */
    AGGREGATE_AVG,      /* an integer or double -> double; decimal(p,s) -> (p+4,s+4); an interval */
    AGGREGATE_TRY_SUM,  /* as sum and avg, but NULL on overflow */
    AGGREGATE_TRY_AVG,
    AGGREGATE_MIN, /* T -> T */
    AGGREGATE_MAX,
    AGGREGATE_MIN_BY, /* T, key -> T; rows with a NULL key are left out */
    AGGREGATE_MAX_BY,
    AGGREGATE_FIRST, /* T [, boolean literal: whether to skip NULLs] -> T */
    AGGREGATE_LAST,
    AGGREGATE_ANY_VALUE,
    AGGREGATE_BOOL_AND, /* boolean -> boolean */
    AGGREGATE_BOOL_OR,
    AGGREGATE_BIT_AND, /* an integer -> the same */
    AGGREGATE_BIT_OR,
    AGGREGATE_BIT_XOR,
    AGGREGATE_VAR_POP, /* double -> double */
    AGGREGATE_VAR_SAMP,
    AGGREGATE_STDDEV_POP,
    AGGREGATE_STDDEV_SAMP,
    AGGREGATE_COVAR_POP, /* double, double -> double */
    AGGREGATE_COVAR_SAMP,
    AGGREGATE_CORR,
    AGGREGATE_COLLECT_LIST, /* T -> array<T>, empty over no rows */
    AGGREGATE_COLLECT_SET,
    AGGREGATE_MEDIAN,     /* double -> double */
    AGGREGATE_PERCENTILE, /* double, double literal from 0 to 1 -> double, interpolated */

    WINDOW_ROW_NUMBER, /* -> int */
    WINDOW_RANK,
    WINDOW_DENSE_RANK,
    WINDOW_PERCENT_RANK, /* -> double */
    WINDOW_CUME_DIST,
    WINDOW_NTILE, /* [positive int literal] -> int */
    WINDOW_LAG,   /* T [, int literal [, T]] -> T */
    WINDOW_LEAD,
    WINDOW_NTH_VALUE, /* T, positive int literal -> T */

    FUNCTION_ID_COUNT,
} FunctionId;

/* The types of one call. The caller fills in the first group, and `function_resolve` the rest. */
typedef struct Signature {
    size_t count;
    const Type *given;
    /* Each argument's value, of its given type, where it is a constant; else NULL. */
    const Value *const *constants;

    Type *wanted; /* what to cast each argument to; resolving those types again changes nothing */
    Type result;
    uint32_t must_be_constant; /* a bit for each argument that has to become a literal */

    const char *error_class, *error_message; /* of a mismatch */
} Signature;

/* One call while it runs, on one thread. */
typedef struct Invocation {
    Context *cx; /* results are allocated in its arena */
    const struct Function *function;
    size_t count;
    const Type *types; /* of the arguments */
    Type result;
    Span span;
    bool trying;       /* a failure gives NULL instead of an error */
    Arena *lasting;    /* for what it keeps from row to row: */
    void *state;       /* the function's own, such as a compiled pattern */
    struct Map *zones; /* the time zones that it has met */
} Invocation;

typedef Value ScalarFunction(Invocation *call, const Value *arguments);

/* Computes many rows faster than the scalar function does: see expr/kernel.h. */
typedef struct KernelCall KernelCall;
typedef bool Kernel(KernelCall *kernel);

typedef struct Function {
    const char *name;
    /* The accepted arguments and the result, such as "string, int, int? -> string". function.c
     * gives the notation. */
    const char *forms;
    ScalarFunction *scalar; /* sees no NULL argument if the function propagates NULL */
    unsigned traits;

    const char *aliases;  /* other names, apart by spaces */
    const char *operator; /* "LIKE", "&": shown between two arguments, or before a single one */
    FunctionId id;
    int variant; /* tells apart the functions that share a `scalar` */

    /* Settles what `forms` can't say, once a form has matched. False for a mismatch. */
    bool (*refine)(Context *cx, const struct Function *function, Signature *signature);
    /* Whether a call with these arguments can fail, where the trait alone is too coarse. */
    bool (*can_fail)(Context *cx, const struct Function *function, const Signature *signature);
    Kernel *kernel; /* may be NULL */
} Function;

static inline FunctionClass function_class(const Function *function) {
    if (function->id == SCALAR_FUNCTION) {
        return FUNCTION_SCALAR;
    }
    return function->id < WINDOW_ROW_NUMBER ? FUNCTION_AGGREGATE : FUNCTION_WINDOW;
}

static inline bool function_has(const Function *function, FunctionTrait trait) {
    return (function->traits & trait) != 0;
}

/* False for a wrong number or type of arguments, with Spark's error class in the signature. */
bool function_resolve(Context *cx, const Function *function, Signature *signature);

static inline bool signature_needs_constant(const Signature *signature, size_t position) {
    return position < 32 && (signature->must_be_constant >> position & 1);
}

/* An argument's value if it is there, constant, not NULL and of its wanted type; else NULL.
 * Analysis resolves a call again once its constants are cast and folded. */
const Value *signature_constant(const Signature *signature, size_t position);

const char *signature_types(Context *cx, const Signature *signature); /* "int, string" */

/* For `refine`: records a mismatch and returns false. */
bool signature_reject(Context *cx, Signature *signature, const char *error_class,
                      const char *format, ...) PRINTF_LIKE(4);

/* The most bytes in a string, and items in an array, that a function makes. */
enum { LONGEST_RESULT = INT32_MAX - 15 };

/* The string that `text` holds. Raises an error if that is too long. */
Value value_of_text(const Text *text);

/* What `compile` makes of `text`, kept for as long as the call's next rows bring the same text. */
typedef void *Compiler(Invocation *call, Chars text, const Value *arguments);
void *compiled_once(Invocation *call, const String *text, Compiler *compile,
                    const Value *arguments);

/* How a scalar operation fails: it raises the error, or returns NULL if the call is `trying`. */
Value invocation_fail(Invocation *call, const char *error_class, const char *format, ...)
    PRINTF_LIKE(3) __attribute__((cold));

#endif
