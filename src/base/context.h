/* What one thread needs to work on one statement: memory, settings, and the error boundary. */
#ifndef PLANLAB_BASE_CONTEXT_H
#define PLANLAB_BASE_CONTEXT_H

#include "base/memory.h"

#include <stdatomic.h>
#include <stdckdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* Byte offsets into the statement's text. An empty span means "no place". */
typedef struct Span {
    uint32_t start, end;
} Span;

/* Its buffers are fixed so that running out of memory can be reported too. */
typedef struct Error {
    char class_name[96]; /* Spark's where it has one: "UNRESOLVED_COLUMN.WITH_SUGGESTION" */
    char message[4000];
    Span span;
} Error;

/* How far the scans of a statement are, in morsels. The total grows as scans begin. */
typedef struct Progress {
    atomic_size_t started, total;
} Progress;

struct Context {
    Arena *arena; /* where `allocate` goes; `protect` restores it after an error */
    Memory *memory;
    const struct Settings *settings;
    struct Pool *pool;            /* NULL runs parallel work on this thread alone */
    const atomic_bool *cancelled; /* may be NULL */
    Progress *progress;           /* may be NULL */
    int worker;                   /* this thread's number within `pool_run`, else 0 */

    struct Boundary *boundary;
    Error error;
    Span span;            /* the source being worked on: new nodes and `raise_error` take it */
    const char *activity; /* for OUT_OF_MEMORY, such as "opening a.csv"; may be NULL */
    uintptr_t stack_floor;

    int64_t last_id;    /* of columns and CTEs */
    int64_t started_at; /* microseconds since 1970, for current_timestamp() */
    struct Text *warnings;

    /* The session fills these in for the folders that declare them. */
    struct Session *session;
    struct Catalog *catalog;
    struct Rewriter *rewriter;
    struct Planner *planner;
    struct Estimation *estimation;
    struct Trace *trace; /* NULL unless the user asked for one */
};

/* A context for the calling thread, with default settings and nothing optional. */
Context context_make(Memory *memory, Arena *arena);

/* Runs `body`. If it raises, returns false with the error in `cx->error`. Nothing leaks, because
 * whatever needs freeing belongs to an arena (see `arena_defer`). */
bool protect(Context *cx, void (*body)(Context *cx, void *argument), void *argument);

/* The same, for a caller that takes a failure as an answer and goes on. CANCELLED and OUT_OF_MEMORY
 * say nothing about the input, so they pass through. */
bool try_to(Context *cx, void (*body)(Context *cx, void *argument), void *argument);

/* Unwind to the nearest `protect`. */
[[noreturn]] void raise_error(Context *cx, const char *class_name, const char *format, ...)
    PRINTF_LIKE(3);
[[noreturn]] void raise_error_at(Context *cx, Span span, const char *class_name, const char *format,
                                 ...) PRINTF_LIKE(4);
[[noreturn]] void raise_again(Context *cx); /* passes on `cx->error` */

/* If `cx->error` is OUT_OF_MEMORY, raises it again as that of `name`, such as an operator. */
void name_memory_user(Context *cx, const char *name);

/* Adds a line to the statement's warnings. Not for workers. */
void warn(Context *cx, const char *format, ...) PRINTF_LIKE(2);

/* Long loops call this. */
static inline void check_cancelled(Context *cx) {
    if (cx->cancelled && atomic_load_explicit(cx->cancelled, memory_order_relaxed)) {
        raise_error(cx, "CANCELLED", "The statement was cancelled.");
    }
}

/* Each recursion whose depth the input decides calls this. */
static inline void check_stack(Context *cx) {
    if ((uintptr_t)__builtin_frame_address(0) < cx->stack_floor) {
        raise_error(cx, "TOO_DEEPLY_NESTED", "The input is nested too deeply.");
    }
}

static inline int64_t fresh_id(Context *cx) { return ++cx->last_id; }

static inline void *allocate(Context *cx, size_t size) {
    return arena_allocate(cx, cx->arena, size);
}

/* Directs `allocate` to `arena`, and returns the arena to go back to. */
static inline Arena *use_arena(Context *cx, Arena *arena) {
    Arena *previous = cx->arena;
    cx->arena = arena;
    return previous;
}

/* `count * size`, or a size that no allocation can meet if that overflows. */
static inline size_t array_size(size_t count, size_t size) {
    size_t bytes = 0;
    return ckd_mul(&bytes, count, size) ? SIZE_MAX / 2 : bytes;
}

static inline void *allocate_zeroed(Context *cx, size_t size) {
    return memset(allocate(cx, size), 0, size);
}

#define NEW(cx, type) ((type *)allocate_zeroed(cx, sizeof(type)))
#define NEW_ARRAY(cx, type, count) ((type *)allocate_zeroed(cx, array_size(count, sizeof(type))))
#define NEW_UNINITIALIZED(cx, type, count) ((type *)allocate(cx, array_size(count, sizeof(type))))

/* A growing array in `cx->arena`: `ARRAY(int) numbers = {}; PUSH(cx, numbers, 7);`.
 * Growth leaves the old items in place, so pointers to them stay readable. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

void *array_grow(Context *cx, const void *items, size_t *capacity, size_t item_size);

#define PUSH(cx, array, ...)                                                                       \
    do {                                                                                           \
        typeof(*(array).items) pushed_item = (__VA_ARGS__);                                        \
        if ((array).count == (array).capacity) {                                                   \
            (array).items = array_grow(cx, (array).items, &(array).capacity, sizeof pushed_item);  \
        }                                                                                          \
        (array).items[(array).count++] = pushed_item;                                              \
    } while (0)

#endif
