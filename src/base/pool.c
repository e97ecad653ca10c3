/* The caller always works on its own job, so a job never waits for a thread to wake. */
#include "base/pool.h"

#include "base/system.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

enum {
    MOST_THREADS = 1024,
    BYTES_A_THREAD = 32 << 20,    /* room for the pages and buffers that one works on */
    SPIN_NANOSECONDS = 50 * 1000, /* the next job often follows sooner than a sleeper could wake */
};

typedef struct Job {
    const Context *caller;
    void (*run)(Context *, void *, size_t);
    void *argument;
    size_t tasks;
    int threads;
    Arena **arenas; /* one for each of those */
    atomic_size_t next_task;
    size_t failed_task; /* this and the error are guarded by the pool's lock */
    Error error;
} Job;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t job_posted, helpers_left;
    Job *job;
    atomic_size_t posted; /* counts jobs */
    atomic_size_t helpers;
    bool closing, count_is_given;
    int threads, started;
    atomic_int numbered;
    pthread_t handles[];
};

Pool *pool_create(int threads) {
    cpu_set_t usable;
    bool count_is_given = threads > 0;
    if (!count_is_given) {
        threads = sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
    }
    threads = MIN(threads, MOST_THREADS);
    Pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof(pthread_t));
    if (pool) {
        pool->threads = threads;
        pool->count_is_given = count_is_given;
        pthread_mutex_init(&pool->lock, nullptr);
        pthread_cond_init(&pool->job_posted, nullptr);
        pthread_cond_init(&pool->helpers_left, nullptr);
    }
    return pool;
}

void pool_destroy(Pool *pool) {
    if (!pool) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pool->posted++;
    pthread_cond_broadcast(&pool->job_posted);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->started; i++) {
        pthread_join(pool->handles[i], nullptr);
    }
    pthread_cond_destroy(&pool->job_posted);
    pthread_cond_destroy(&pool->helpers_left);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

int pool_threads(const Context *cx) {
    if (!cx->pool) {
        return 1;
    }
    size_t threads = (size_t)cx->pool->threads;
    size_t affordable = MAX(memory_limit(cx->memory) / BYTES_A_THREAD, 1);
    return (int)(cx->pool->count_is_given ? threads : MIN(threads, affordable));
}

typedef struct Shift {
    Job *job;
    size_t task;
} Shift;

static void run_tasks(Context *worker, void *argument) {
    Shift *shift = argument;
    Job *job = shift->job;
    while ((shift->task = job->next_task++) < job->tasks) {
        check_cancelled(worker);
        job->run(worker, job->argument, shift->task);
    }
}

static void work_on(Pool *pool, Job *job, int number) {
    Context worker = *job->caller;
    worker.stack_floor = context_make(nullptr, nullptr).stack_floor;
    worker.arena = job->arenas[number];
    worker.worker = number;
    worker.pool = nullptr;
    worker.warnings = nullptr;
    Shift shift = {.job = job};
    if (!protect(&worker, run_tasks, &shift)) {
        job->next_task = job->tasks;
        pthread_mutex_lock(&pool->lock);
        if (shift.task < job->failed_task) {
            job->failed_task = shift.task;
            job->error = worker.error;
        }
        pthread_mutex_unlock(&pool->lock);
    }
}

/* Waits a moment for `*value` to become `wanted`. */
static void spin_until(const atomic_size_t *value, size_t wanted) {
    int64_t deadline = clock_nanoseconds() + SPIN_NANOSECONDS;
    while (*value != wanted && clock_nanoseconds() < deadline) {
    }
}

static void *help(void *argument) {
    Pool *pool = argument;
    int number = ++pool->numbered;
    for (size_t seen = 0;;) {
        spin_until(&pool->posted, seen + 1);
        pthread_mutex_lock(&pool->lock);
        while (pool->posted == seen) {
            pthread_cond_wait(&pool->job_posted, &pool->lock);
        }
        seen = pool->posted;
        Job *job = pool->job && number < pool->job->threads ? pool->job : nullptr;
        bool closing = pool->closing;
        pool->helpers += job != nullptr;
        pthread_mutex_unlock(&pool->lock);
        if (closing) {
            return nullptr;
        }
        if (job) {
            work_on(pool, job, number);
            pthread_mutex_lock(&pool->lock);
            pool->helpers--;
            pthread_cond_signal(&pool->helpers_left);
            pthread_mutex_unlock(&pool->lock);
        }
    }
}

/* Signals stay with the program's own threads. If a thread can't start, the others do its share. */
static void start_threads(Pool *pool) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool->started < pool->threads - 1 &&
           pthread_create(&pool->handles[pool->started], nullptr, help, pool) == 0) {
        pool->started++;
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

static void run_in_parallel(Pool *pool, Job *job) {
    if (pool->started < pool->threads - 1) {
        start_threads(pool);
    }
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->posted++;
    pthread_cond_broadcast(&pool->job_posted);
    pthread_mutex_unlock(&pool->lock);

    work_on(pool, job, 0);

    spin_until(&pool->helpers, 0);
    pthread_mutex_lock(&pool->lock);
    pool->job = nullptr;
    while (pool->helpers) {
        pthread_cond_wait(&pool->helpers_left, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

void pool_run(Context *cx, size_t tasks, void (*run)(Context *worker, void *argument, size_t task),
              void *argument) {
    Job job = {
        .caller = cx, .run = run, .argument = argument, .tasks = tasks, .failed_task = tasks};
    int threads = pool_threads(cx);
    if (threads == 1 || tasks <= 1) {
        Context worker = *cx;
        worker.worker = 0;
        if (!protect(&worker, run_tasks, &(Shift){.job = &job})) {
            cx->error = worker.error;
            raise_again(cx);
        }
        return;
    }
    job.threads = threads;
    job.arenas = NEW_ARRAY(cx, Arena *, (size_t)threads);
    for (int i = 0; i < threads; i++) {
        job.arenas[i] = i == 0 ? cx->arena : arena_child(cx, cx->arena);
    }
    run_in_parallel(cx->pool, &job);
    for (int i = 1; i < threads; i++) {
        arena_adopt(cx->arena, job.arenas[i]);
    }
    if (job.failed_task < tasks) {
        cx->error = job.error;
        raise_again(cx);
    }
}
