/* Compiling stages on a thread of their own, and keeping them loaded. */
#include "codegen/compiler.h"

#include "base/compile.h"
#include "base/map.h"
#include "base/system.h"
#include "codegen/generate.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    COMPILE_NANOSECONDS = 60 * 1000 * 1000, /* about what gcc takes for a stage */
    PATIENCE_SECONDS = 20,                  /* after which a compiler counts as hanging */
    MOST_STAGES = 512,                      /* past this, all are unloaded between two queries */
};

typedef enum Progression { STAGE_WAITING, STAGE_COMPILING, STAGE_READY, STAGE_FAILED } Progression;

struct CompiledStage {
    StageCompiler *compiler;
    const char *source;
    CompiledStage *same_hash;
    Arena *arena; /* of its library, for the one thread that has set STAGE_COMPILING */
    _Atomic Progression state;
    _Atomic int64_t missed_nanoseconds;
    StageFunction *function;
    char failure[256];
};

/* Its memory is its own, since it outlives statements and is no part of their limit. */
struct StageCompiler {
    pthread_mutex_t lock; /* for the fields up to `holders` */
    Memory *memory;
    Arena arena;
    Map stages; /* by the hash of the source */
    pthread_t thread;
    pid_t threads_process; /* 0 if there is no thread to join; a fork doesn't inherit it */
    size_t holders;
    int64_t patience_nanoseconds;
    atomic_bool is_busy, is_stopping;
    atomic_bool is_hanging; /* nobody waits for the thread until it has finished its stage */
};

/* ---- Compiling ---- */

static Compilation compilation_of(const CompiledStage *stage) {
    /* The flags on floating point are the library's own, so that each result is too. Vector
     * instructions would only pair up the fields of a state, and delay its group's next row.
     * The process has the C library already, so the linker need not read it. */
    static const char *flags[] = {"-O2",
                                  "-march=native",
                                  "-fno-tree-vectorize",
                                  "-fno-math-errno",
                                  "-ffp-contract=off",
                                  "-fno-asynchronous-unwind-tables",
                                  "-nostdlib",
                                  "-lgcc",
                                  "-lm"};
    return (Compilation){
        .name = "a stage", .source = stage->source, .flags = {flags, COUNT_OF(flags)}};
}

static void adopt_library(CompiledStage *stage, Library *library) {
    stage->function =
        library ? (StageFunction *)library_symbol(library, STAGE_FUNCTION_NAME) : nullptr;
}

static void load_stage(Context *cx, void *argument) {
    CompiledStage *stage = argument;
    adopt_library(stage, library_cached(cx, stage->arena, compilation_of(stage)));
}

static void compile_stage(Context *cx, void *argument) {
    CompiledStage *stage = argument;
    adopt_library(stage, library_compile(cx, stage->arena, compilation_of(stage)));
    if (!stage->function) {
        raise_error(cx, "COMPILATION_FAILED", "The compiler made a library with no stage in it.");
    }
}

static bool claim(CompiledStage *stage) {
    Progression expected = STAGE_WAITING;
    return atomic_compare_exchange_strong(&stage->state, &expected, STAGE_COMPILING);
}

/* For a stage that this thread has claimed. */
static void attempt(CompiledStage *stage, void (*body)(Context *, void *),
                    const atomic_bool *stop) {
    Arena scratch = {};
    Context cx = context_make(stage->compiler->memory, &scratch);
    cx.cancelled = stop;
    bool failed = !protect(&cx, body, stage) && body == compile_stage && !(stop && *stop);
    arena_free(&scratch);
    snprintf(stage->failure, sizeof stage->failure, "%.*s", (int)sizeof stage->failure - 1,
             failed ? cx.error.message : "");
    stage->state = failed ? STAGE_FAILED : stage->function ? STAGE_READY : STAGE_WAITING;
}

StageFunction *compiled_stage_function(const CompiledStage *stage) {
    return stage->state == STAGE_READY ? stage->function : nullptr;
}

const char *compiled_stage_failure(const CompiledStage *stage) {
    Progression state = stage->state;
    if (state < STAGE_READY && stage->compiler->is_hanging) {
        return "The compiler takes too long.";
    }
    return state == STAGE_FAILED ? stage->failure : nullptr;
}

/* ---- In the background, one stage at a time ---- */

static void *compile_in_background(void *argument) {
    CompiledStage *stage = argument;
    attempt(stage, compile_stage, &stage->compiler->is_stopping);
    stage->compiler->is_hanging = false;
    stage->compiler->is_busy = false;
    return nullptr;
}

static void join_thread(StageCompiler *compiler) {
    if (compiler->threads_process == getpid()) {
        pthread_join(compiler->thread, nullptr);
    }
    compiler->threads_process = 0;
}

/* Signals stay with the program's own threads. */
static bool start_thread(StageCompiler *compiler, CompiledStage *stage) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_mutex_lock(&compiler->lock);
    join_thread(compiler);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&compiler->thread, nullptr, compile_in_background, stage) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    compiler->threads_process = started ? getpid() : 0;
    pthread_mutex_unlock(&compiler->lock);
    return started;
}

/* Does nothing while another stage is being compiled. False if the system refuses a thread. */
static bool begin_compiling(CompiledStage *stage) {
    StageCompiler *compiler = stage->compiler;
    if (atomic_exchange(&compiler->is_busy, true)) {
        return true;
    }
    bool claimed = claim(stage);
    if (claimed && start_thread(compiler, stage)) {
        return true;
    }
    if (claimed) {
        stage->missed_nanoseconds = 0;
        stage->state = STAGE_WAITING;
    }
    compiler->is_busy = false;
    return !claimed;
}

void compiled_stage_missed(CompiledStage *stage, int64_t nanoseconds) {
    if (stage->state == STAGE_WAITING &&
        atomic_fetch_add(&stage->missed_nanoseconds, nanoseconds) >= COMPILE_NANOSECONDS) {
        begin_compiling(stage);
    }
}

void compiled_stage_await(Context *cx, CompiledStage *stage) {
    StageCompiler *compiler = stage->compiler;
    if (stage->state >= STAGE_READY) {
        return;
    }
    int64_t deadline = clock_nanoseconds() + compiler->patience_nanoseconds;
    while (stage->state < STAGE_READY && !compiler->is_hanging && begin_compiling(stage)) {
        check_cancelled(cx);
        if (clock_nanoseconds() > deadline) {
            compiler->is_hanging = true;
        }
        nanosleep(&(struct timespec){.tv_nsec = 500L * 1000}, nullptr);
    }
    if (!compiler->is_busy) {
        compiler->is_hanging = false; /* it finished at the last moment */
    }
}

/* ---- The table ---- */

typedef struct Search {
    StageCompiler *compiler;
    const char *source;
    CompiledStage *found;
    bool is_new;
} Search;

static void find_or_add(Context *cx, void *argument) {
    Search *search = argument;
    Map *stages = &search->compiler->stages;
    uint64_t hash = XXH3_64bits(search->source, strlen(search->source));
    CompiledStage *stage = map_get(stages, hash);
    while (stage && strcmp(stage->source, search->source) != 0) {
        stage = stage->same_hash;
    }
    if (!stage) {
        stage = NEW(cx, CompiledStage);
        stage->compiler = search->compiler;
        stage->source = string_copy(cx, search->source);
        stage->same_hash = map_get(stages, hash);
        stage->arena = arena_child(cx, cx->arena);
        stage->state = STAGE_COMPILING;
        map_put(cx, stages, hash, stage);
        search->is_new = true;
    }
    search->found = stage;
}

CompiledStage *compiled_stage_for(StageCompiler *compiler, const char *source) {
    Search search = {compiler, source, nullptr, false};
    pthread_mutex_lock(&compiler->lock);
    if (!compiler->memory) {
        compiler->memory = memory_create();
    }
    if (compiler->memory) {
        Context cx = context_make(compiler->memory, &compiler->arena);
        protect(&cx, find_or_add, &search);
    }
    pthread_mutex_unlock(&compiler->lock);
    if (search.is_new) {
        attempt(search.found, load_stage, nullptr);
    }
    return search.found;
}

/* No query is running. */
static void unload_all(StageCompiler *compiler) {
    compiler->is_stopping = true;
    join_thread(compiler);
    compiler->is_stopping = compiler->is_busy = compiler->is_hanging = false;
    arena_free(&compiler->arena);
    compiler->stages = (Map){};
}

static void destroy(void *argument) {
    StageCompiler *compiler = argument;
    unload_all(compiler);
    if (compiler->memory) {
        memory_destroy(compiler->memory);
    }
    pthread_mutex_destroy(&compiler->lock);
}

StageCompiler *stage_compiler_create(Context *cx, Arena *owner) {
    StageCompiler *compiler = arena_allocate(cx, owner, sizeof *compiler);
    *compiler = (StageCompiler){.lock = PTHREAD_MUTEX_INITIALIZER,
                                .patience_nanoseconds = PATIENCE_SECONDS * INT64_C(1000000000)};
    arena_defer(cx, owner, destroy, compiler);
    return compiler;
}

void stage_compiler_set_patience(StageCompiler *compiler, int64_t nanoseconds) {
    compiler->patience_nanoseconds = nanoseconds;
}

static void release(void *compiler) { ((StageCompiler *)compiler)->holders--; }

void stage_compiler_hold(Context *cx, StageCompiler *compiler) {
    if (compiler->holders++ == 0 && compiler->stages.count > MOST_STAGES) {
        unload_all(compiler);
    }
    arena_defer(cx, cx->arena, release, compiler);
}
