/* Plans and runs a query several times, within a time limit, and sums up its plan and its answer.
 */
#include "lab/measure.h"

#include "base/system.h"
#include "lab/sites.h"
#include "planner/planner.h"
#include "session/phases.h"
#include "sql/notation.h"

#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* ---- Answers ---- */

typedef struct DigestSink {
    RowSink sink;
    Digest digest;
} DigestSink;

static bool add_to_digest(Context *, void *sink, const Batch *batch) {
    Digest *digest = &((DigestSink *)sink)->digest;
    for (size_t i = 0; i < batch->selection.count; i++) {
        uint64_t hash = 0;
        double reals = 0;
        for (size_t column = 0; column < batch->column_count; column++) {
            const Vector *vector = &batch->columns[column];
            Value value = vector_get(vector, selected_row(batch->selection, i));
            bool is_inexact =
                type_is_floating(vector->type) && !value.is_null && isfinite(value.real);
            hash = hash_mix(hash, is_inexact ? 0 : value_hash(vector->type, value));
            double term = is_inexact ? asinh(value.real) * sqrt(2.0 + (double)column) : 0;
            reals += term;
            digest->magnitude += fabs(term);
        }
        digest->hash += hash;
        digest->reals += reals * (1 + (double)(hash >> 11) * 0x1p-53);
    }
    digest->rows += batch->selection.count;
    return true;
}

bool digests_agree(Digest a, Digest b) {
    return a.rows == b.rows && a.hash == b.hash &&
           fabs(a.reals - b.reals) <= 1e-11 * (1 + a.magnitude);
}

/* Ids count by the order in which they first appear. */
static uint64_t hash_of_plan(Context *cx, Node *plan) {
    const char *text = plan_text(cx, plan);
    Map numbers = {};
    uint64_t hash = 0;
    for (const char *at = text; *at;) {
        bool is_id = at > text + 3 && isdigit((unsigned char)*at) &&
                     (at[-1] == '#' || strncmp(at - 4, "_id=", 4) == 0);
        if (!is_id) {
            hash = hash_mix(hash, (unsigned char)*at++);
            continue;
        }
        uint64_t id = strtoull(at, (char **)&at, 10);
        if (!map_get(&numbers, id)) {
            map_put(cx, &numbers, id, (void *)(numbers.count + 1));
        }
        hash = hash_mix(hash, (uintptr_t)map_get(&numbers, id));
    }
    return hash;
}

/* ---- The time limit ---- */

/* A thread that cancels the run when its time is up, or when the session is cancelled. */
typedef struct Alarm {
    atomic_bool rang;
    const atomic_bool *cancelled;
    int64_t deadline;
    sem_t stop;
    pthread_t thread;
} Alarm;

static void *keep_watch(void *argument) {
    Alarm *alarm = argument;
    while (clock_nanoseconds() < alarm->deadline && !(alarm->cancelled && *alarm->cancelled)) {
        int64_t wake = clock_nanoseconds() + 20000000;
        if (sem_clockwait(&alarm->stop, CLOCK_MONOTONIC,
                          &(struct timespec){wake / 1000000000, wake % 1000000000}) == 0) {
            return nullptr;
        }
    }
    alarm->rang = true;
    return nullptr;
}

static void stop_alarm(void *argument) {
    Alarm *alarm = argument;
    sem_post(&alarm->stop);
    pthread_join(alarm->thread, nullptr);
    sem_destroy(&alarm->stop);
}

static void set_alarm(Context *cx, int64_t nanoseconds) {
    Alarm *alarm = NEW(cx, Alarm);
    alarm->cancelled = cx->cancelled;
    alarm->deadline = clock_nanoseconds() + nanoseconds;
    sem_init(&alarm->stop, 0, 0);
    if (pthread_create(&alarm->thread, nullptr, keep_watch, alarm) != 0) {
        raise_error(cx, "OUT_OF_MEMORY", "The system has no thread to spare.");
    }
    arena_defer(cx, cx->arena, stop_alarm, alarm);
    cx->cancelled = &alarm->rang;
}

/* ---- Runs ---- */

typedef struct Measuring {
    Node *parsed;
    Protocol protocol;
    Measurement result;
    size_t round;
} Measuring;

static Journey planned(Context *cx, Measuring *measuring) {
    Journey journey = {.parsed = deep_copy(cx, measuring->parsed)};
    journey_advance(cx, &journey, PHASE_PHYSICAL);
    if (!cx->trace) {
        measuring->result.planning = MIN(measuring->result.planning, journey.planning_nanoseconds);
    }
    return journey;
}

static void describe_plan(Context *cx, void *argument) {
    Measuring *measuring = argument;
    Node *physical = planned(cx, measuring).physical;
    measuring->result.plan = hash_of_plan(cx, physical);
    measuring->result.cost = plan_estimate(cx, physical).cost;
}

/* The first run gives the answer, and warms the caches for those that are timed. */
static void run_once(Context *cx, void *argument) {
    Measuring *measuring = argument;
    if (measuring->protocol.most_nanoseconds) {
        set_alarm(cx, measuring->protocol.most_nanoseconds);
    }
    Journey journey = planned(cx, measuring);
    DigestSink digest = {.sink = sink_of_batches(add_to_digest)};
    journey_run(cx, &journey, measuring->round ? sink_dropping_rows(cx) : &digest.sink);
    if (measuring->round) {
        measuring->result.running = MIN(measuring->result.running, journey.running_nanoseconds);
    } else {
        measuring->result.answer = digest.digest;
    }
}

/* Only a traced step leaves anything in the caller's arena. */
static bool take_step(Context *cx, Measuring *measuring, void (*step)(Context *, void *),
                      Trace *trace) {
    Context own = *cx;
    own.trace = trace;
    own.arena = arena_child(cx, cx->arena);
    bool succeeded = protect(&own, step, measuring);
    if (!trace) {
        arena_free(own.arena);
    }
    check_cancelled(cx);
    if (!succeeded) {
        Measurement *result = &measuring->result;
        result->ending =
            strcmp(own.error.class_name, "CANCELLED") == 0 ? ENDING_TIMED_OUT : ENDING_FAILED;
        result->running = measuring->protocol.most_nanoseconds;
        result->span = own.error.span;
        snprintf(result->error, sizeof result->error, "[%s] %.290s", own.error.class_name,
                 own.error.message);
    }
    return succeeded;
}

Measurement measure_query(Context *cx, Node *parsed, Protocol protocol) {
    Measuring measuring = {parsed, protocol, {.planning = INT64_MAX, .running = INT64_MAX}, 0};
    Measurement *result = &measuring.result;
    bool succeeded = true;
    for (int i = 0; i < 2 && succeeded; i++) { /* the first also opens the tables */
        succeeded = take_step(cx, &measuring, describe_plan, nullptr);
    }
    if (!succeeded || (cx->trace && !take_step(cx, &measuring, describe_plan, cx->trace)) ||
        !protocol.runs) {
        return *result;
    }
    if (protocol.same && protocol.same->plan == result->plan) {
        return *protocol.same;
    }
    result->ending = ENDING_RAN;
    while (measuring.round <= protocol.runs && take_step(cx, &measuring, run_once, nullptr)) {
        measuring.round++;
    }
    return *result;
}
