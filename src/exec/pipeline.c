/* Chains of operators, their state for each thread, and the threads that push morsels through. */
#include "exec/operator.h"

#include "base/pool.h"

static void close_operator(void *self) { operator_close(self); }

void *operator_create(Context *cx, Execution *execution, const OperatorType *type, size_t size,
                      Operator *consumer) {
    Operator *self = allocate_zeroed(cx, size);
    self->type = type;
    self->execution = execution;
    self->consumer = consumer;
    self->sink = consumer ? consumer->sink : self;
    self->owner = execution->threads[0].measure;
    self->threads = NEW_ARRAY(cx, OperatorThread, execution->thread_count);
    self->stop_from = SIZE_MAX;
    arena_defer(cx, cx->arena, close_operator, self);
    return self;
}

void *operator_local(Context *cx, Operator *self) {
    OperatorThread *thread = &self->threads[cx->worker];
    const OperatorType *type = self->type;
    if (!thread->local && type->local_size) {
        Arena *outer = use_arena(cx, &thread->arena);
        void *local = allocate(cx, type->local_size);
        memset(local, 0, type->zeroed_size ? type->zeroed_size : type->local_size);
        if (type->open) {
            type->open(cx, self, local);
        }
        thread->local = local;
        cx->arena = outer;
    }
    return thread->local;
}

void operator_close(Operator *self) {
    for (size_t t = 0; t < self->execution->thread_count; t++) {
        arena_free(&self->threads[t].arena);
        self->threads[t].local = nullptr;
    }
}

size_t operator_bytes(const Operator *self) {
    size_t bytes = 0;
    for (size_t t = 0; t < self->execution->thread_count; t++) {
        bytes += self->threads[t].arena.size;
    }
    return bytes;
}

void push(Context *cx, Operator *consumer, const Batch *batch) {
    if (!batch->selection.count) {
        return;
    }
    check_stack(cx);
    void *local = operator_local(cx, consumer);
    Arena *outer = use_arena(cx, &consumer->threads[cx->worker].arena);
    consumer->type->push(cx, consumer, local, batch);
    cx->arena = outer;
}

/* ---- Runs ---- */

typedef struct Failure {
    size_t morsel;
    Measure *measure;
    Error error;
} Failure;

typedef struct Run {
    Operator *source;
    Measure *measure;
    size_t count, first_order, heap_bytes_before;
    atomic_size_t next;
    Failure *failures; /* one for each thread; unset but for `morsel`, SIZE_MAX, unless it fails */
} Run;

static void push_morsels(Context *cx, void *argument) {
    Run *run = argument;
    Operator *source = run->source;
    Operator *sink = source->sink;
    Thread *thread = this_thread(cx, source);
    while ((thread->morsel = run->next++) < run->count && !should_stop(cx, source)) {
        thread->order = run->first_order + thread->morsel;
        void *local = operator_local(cx, source);
        Arena *outer = use_arena(cx, &source->threads[cx->worker].arena);
        source->type->run_morsel(cx, source, local, thread->morsel);
        cx->arena = outer;
        if (sink->type->end_morsel) {
            sink->type->end_morsel(cx, sink, thread->morsel);
        }
    }
}

/* Morsels before a failed one go on, since they may meet a limit or fail first. */
static void work_on_run(Context *cx, void *argument, size_t task) {
    Run *run = argument;
    Operator *sink = run->source->sink;
    Thread *thread = this_thread(cx, sink);
    Measure *before = measure_switch(sink->execution, thread, run->measure);
    if (!protect(cx, push_morsels, run)) {
        run->failures[task] = (Failure){thread->morsel, thread->measure, cx->error};
        size_t stop = sink->stop_from;
        while (thread->morsel + 1 < stop &&
               !atomic_compare_exchange_weak(&sink->stop_from, &stop, thread->morsel + 1)) {
        }
        if (sink->type->wake) {
            sink->type->wake(sink);
        }
    }
    measure_switch(sink->execution, thread, before);
}

static size_t heap_bytes(const Execution *execution) {
    size_t bytes = 0;
    for (size_t t = 0; t < execution->thread_count; t++) {
        bytes += execution->threads[t].heap.size;
    }
    return bytes;
}

/* Any operator of a chain may be the one to find memory gone, so a sink that has taken much of it
 * gets the blame. */
[[noreturn]] static void raise_failure(Context *cx, const Run *run, const Failure *failure) {
    const Operator *sink = run->source->sink;
    size_t gathered = operator_bytes(sink) + heap_bytes(sink->execution);
    bool sink_is_full = gathered > run->heap_bytes_before + memory_in_use(cx->memory) / 2;
    sink->execution->failed = sink_is_full && sink->owner ? sink->owner : failure->measure;
    cx->error = failure->error;
    raise_again(cx);
}

void run_morsels(Context *cx, Operator *source, size_t count, bool serial) {
    Execution *execution = source->execution;
    Operator *sink = source->sink;
    Run run = {source, execution->threads[0].measure, count, .first_order = execution->morsels_run,
               .heap_bytes_before = heap_bytes(execution)};
    size_t tasks = MIN(count, serial ? 1 : execution->thread_count);
    Failure only;
    run.failures =
        tasks > 1 ? arena_allocate(cx, &source->threads[0].arena, tasks * sizeof only) : &only;
    for (size_t task = 0; task < tasks; task++) {
        run.failures[task].morsel = SIZE_MAX;
    }
    if (sink->type->begin_run) {
        sink->type->begin_run(sink);
    }
    if (tasks > 1) {
        pool_run(cx, tasks, work_on_run, &run);
    } else if (tasks) {
        work_on_run(cx, &run, 0);
    }
    execution->morsels_run += MIN(count, run.next);

    const Failure *first = nullptr;
    for (size_t task = 0; task < tasks; task++) {
        if (run.failures[task].morsel < (first ? first->morsel : sink->stop_from)) {
            first = &run.failures[task];
        }
    }
    if (first) {
        raise_failure(cx, &run, first);
    }
    operator_close(source);
}
