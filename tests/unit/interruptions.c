/* Any call may run out of memory, or be cancelled, at any point. It then gives that error, leaks
 * nothing and changes nothing, so that a second try gives the usual answer.
 *
 * There are thousands of points. PLANLAB_FAULT_STRIDE=1 tries each, and the default a sample. */
#include "support/sql.h"

#include "api/arrow.h"
#include "api/handles.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- Failing an allocation. `fail_after` returns what was left of the last countdown. ---- */

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)

/* Under ASan each allocation from an arena is a block of its own, and ASan reports the leaks. */
static int64_t fail_after(planlab_session *session, int64_t spared) {
    return memory_fail_after(session->session.memory, spared);
}

#else

/* Otherwise the heap fails, so also for the C library and the others. glibc lets a program replace
 * these functions, and keeps its own under a second name. */
static _Atomic int64_t until_failure = -1;

static int64_t fail_after(planlab_session *, int64_t spared) {
    return atomic_exchange(&until_failure, spared);
}

static void *no_memory(void) {
    errno = ENOMEM;
    return nullptr;
}

#define UNLESS_DUE(call) (until_failure-- == 0 ? no_memory() : (call))

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

void *malloc(size_t size) { return UNLESS_DUE(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return UNLESS_DUE(__libc_calloc(count, size)); }
void *realloc(void *old, size_t size) { return UNLESS_DUE(__libc_realloc(old, size)); }

int posix_memalign(void **bytes, size_t alignment, size_t size) {
    *bytes = UNLESS_DUE(__libc_memalign(alignment, size));
    return *bytes ? 0 : ENOMEM;
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

#endif

/* ---- The calls ---- */

/* What the calls print, kept without an allocation. */
static struct {
    char bytes[1 << 20];
    size_t size;
} printed;

static bool print(void *, const char *bytes, size_t size) {
    size = MIN(size, sizeof printed.bytes - 1 - printed.size);
    *(char *)mempcpy(printed.bytes + printed.size, bytes, size) = '\0';
    printed.size += size;
    return true;
}

static const planlab_output output = {.write = print, .format = PLANLAB_CSV};

typedef bool Call(planlab_session *session, planlab_frame *frame);

#define CALL(name, expression)                                                                     \
    static bool name([[maybe_unused]] planlab_session *session,                                    \
                     [[maybe_unused]] planlab_frame *frame) {                                      \
        return expression;                                                                         \
    }

CALL(run, planlab_run(frame, &output))
CALL(show, planlab_show(frame, 3, 20, false, &output))
CALL(cache, planlab_cache(frame) && run(session, frame))
CALL(explain,
     planlab_explain(frame, "extended", &output) && planlab_explain(frame, "cost", &output))
CALL(list_steps, planlab_steps(frame, &output))
CALL(ask_why, planlab_why(frame, "CombineFilters", &output))
CALL(print_sql, planlab_to_sql(frame, nullptr, &output))
CALL(draw, planlab_picture(frame, "physical", &(planlab_drawing){.image = "none"}, &output))
CALL(sweep, planlab_sweep(frame, &(planlab_sweeping){.x = "a=1,9"}, &output))
CALL(complete, planlab_complete(session, "SELECT  FROM users", "u", &output))
CALL(define_rule,
     planlab_define_rules(session, "mine", "rule Mine { Add(e, e) => e }") && run(session, frame))
CALL(check_rule, planlab_check(session, &(planlab_checking){.only = "CombineFilters", .trials = 1},
                               &output, &(size_t){}))

static bool build_frames(planlab_session *session, planlab_frame *frame) {
    planlab_frame *steps[4] = {planlab_create(session, "k INT, v STRING", "(1, 'a'), (2, 'b')")};
    steps[1] = planlab_join_using(steps[0], frame, "left", PLANLAB_LIST("k"));
    steps[2] = planlab_group_by(steps[1], nullptr, PLANLAB_LIST("v"), PLANLAB_LIST("count(k)"));
    steps[3] = planlab_order_by(steps[2], PLANLAB_LIST("v"));
    bool succeeded = steps[3] && planlab_create_view(steps[3], "v", true) && run(session, steps[3]);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        planlab_frame_free(steps[i]);
    }
    return succeeded;
}

static bool read_stream(planlab_session *, planlab_frame *frame) {
    struct ArrowArrayStream stream;
    if (!planlab_stream(frame, &stream)) {
        return false;
    }
    struct ArrowArray rows;
    int status = 0;
    while ((status = stream.get_next(&stream, &rows)) == 0 && rows.release) {
        print(nullptr, rows.children[0]->buffers[1], (size_t)rows.length);
        rows.release(&rows);
    }
    stream.release(&stream);
    return status == 0;
}

#define SMALL                                                                                      \
    "SELECT id FROM range(9) a JOIN range(5) b USING (id) WHERE id > 1 AND true ORDER BY 1"
#define TABLE "CREATE TABLE t (k INT, v STRING); INSERT INTO t VALUES (1, 'one'), (2, NULL)"

/* `setup` and `afterwards` run undisturbed. */
static const struct Scenario {
    const char *name;
    Call *call;
    const char *sql, *setup, *afterwards;
} scenarios[] = {
    {"csv_files", run,
     .sql = "SELECT city, count(DISTINCT status), round(avg(amount)), rank() OVER (ORDER BY "
            "city) FROM users JOIN orders USING (user_id) WHERE name RLIKE '1$' GROUP BY city "
            "ORDER BY 1"},
    {"parquet_files", run,
     .sql = "SELECT page, sum(duration_ms) FROM events WHERE pdate > '2022-04-04' AND page > '' "
            "GROUP BY page ORDER BY 1"},
    {"many_operators", run,
     "WITH w AS (SELECT k, collect_set(upper(v)) s FROM t GROUP BY ROLLUP (k)) SELECT a.k, "
     "explode(b.s), (SELECT max(v) FROM t WHERE k < a.k) FROM w a FULL JOIN w b ON a.k > b.k "
     "EXCEPT SELECT 1, md5('a'), string(from_utc_timestamp('2020', 'Asia/Tokyo')) ORDER BY ALL",
     .setup = TABLE},
    {"several_threads", run,
     "SELECT count(*), max(s) FROM (SELECT id % 70000 k, sum(id) s FROM range(140000) "
     "GROUP BY 1) JOIN range(70000) ON k = id",
     .setup = "SET planlab.threads=3"},
    {"exchanges", run, SMALL,
     .setup = "SET planlab.costModel=spark; SET spark.sql.autoBroadcastJoinThreshold=-1;"
              "SET spark.sql.shuffle.partitions=2"},
    {"generated_code", run, "SELECT sum(id * id + 1) FROM range(99) WHERE id % 3 > 0",
     .setup = "SET planlab.codegen=on"},
    {"create_table", run, "CREATE TABLE copy AS SELECT * FROM locations",
     .afterwards = "TABLE copy"},
    {"insert", run, "INSERT INTO t SELECT k + 2, 'a value of some length' FROM t",
     TABLE "; CREATE INDEX i ON t (k)", "SELECT * FROM t WHERE k IN (1, 3)"},
    {"overwrite", run, "INSERT OVERWRITE t SELECT k + 2, v FROM t", TABLE, "TABLE t"},
    {"create_index", run, "CREATE INDEX i ON t (v)", TABLE, "SELECT k FROM t WHERE v = 'one'"},
    {"analyze", run, "ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS", TABLE,
     "EXPLAIN COST TABLE t"},
    {"create_view", run, "CREATE VIEW u (n) AS SELECT v FROM t", TABLE, "DESCRIBE u"},
    {"drop_table", run, "DROP TABLE t", TABLE, "SHOW TABLES"},
    {"cache_table", run, "CACHE TABLE users", .afterwards = "TABLE users"},
    {"set", run, "SET planlab.joinOrder=greedy", .afterwards = "SET planlab.joinOrder"},
    {"show", show, .sql = SMALL},
    {"cache", cache, .sql = SMALL},
    {"explain", explain, .sql = SMALL},
    {"list_steps", list_steps, .sql = SMALL},
    {"ask_why", ask_why, .sql = SMALL},
    {"print_sql", print_sql, .sql = SMALL},
    {"draw", draw, .sql = SMALL},
    {"sweep", sweep, .sql = "SELECT * FROM range(9) WHERE id < :a"},
    {"complete", complete, .sql = ""},
    {"define_rule", define_rule, .sql = "SELECT id + id FROM range(2)"},
    {"check_rule", check_rule, .sql = ""},
    {"build_frames", build_frames, .sql = "SELECT 1 AS k"},
    {"read_stream", read_stream, .sql = "SELECT id + 65, array(string(id)) FROM range(1)"},
};

/* ---- The trials ---- */

typedef struct Trial {
    const struct Scenario *scenario;
    planlab_session *session;
    const char *expected; /* NULL in the first trial, which finds it */
} Trial;

static void begin(Context *cx, Trial *trial) {
    trial->session = planlab_open();
    if (trial->scenario->setup) {
        sql_rows(cx, trial->session, trial->scenario->setup);
    }
}

static bool try_call(planlab_session *session, Call *call, const char *sql) {
    printed.bytes[printed.size = 0] = '\0';
    planlab_frame *frame = planlab_sql(session, sql);
    bool succeeded = frame && call(session, frame);
    planlab_frame_free(frame);
    return succeeded;
}

static bool try_scenario(const Trial *trial) {
    return try_call(trial->session, trial->scenario->call, trial->scenario->sql);
}

/* `cause` is what the class or the message of a failure must say, but `dlopen` does not tell. */
static void finish(Context *cx, Trial *trial, bool succeeded, const char *cause) {
    const planlab_error *error = planlab_last_error(trial->session);
    if (!succeeded) {
        assert_succeeded(trial->session, strcasestr(error->class_name, cause) ||
                                             strcasestr(error->message, cause) ||
                                             strcmp(error->class_name, "CANNOT_LOAD_LIBRARY") == 0);
        assert_succeeded(trial->session, try_scenario(trial));
    }
    if (trial->scenario->afterwards) {
        assert_succeeded(trial->session,
                         try_call(trial->session, run, trial->scenario->afterwards));
    }
    trial->expected = trial->expected ? trial->expected : string_copy(cx, printed.bytes);
    assert_string_equal(printed.bytes, trial->expected);
    planlab_close(trial->session);
}

static int64_t next_point(int64_t point) {
    const char *stride = getenv("PLANLAB_FAULT_STRIDE");
    return point + (stride ? strtol(stride, nullptr, 10) : 1 + point / 8);
}

static void fail_each_allocation(Context *cx, Trial *trial) {
    size_t descriptors = files_in(cx, "/proc/self/fd").count;
    int64_t spared = 0;
    for (bool failed = true; failed; spared = next_point(spared)) {
        begin(cx, trial);
        fail_after(trial->session, spared);
        bool succeeded = try_scenario(trial);
        failed = fail_after(trial->session, -1) < 0;
        finish(cx, trial, succeeded, "memory");
        assert_int_equal(files_in(cx, "/proc/self/fd").count, descriptors);
    }
    if (getenv("PLANLAB_FAULT_STRIDE")) {
        print_message("%lld allocations\n", (long long)spared - 1);
    }
}

static planlab_session *cancelled_session;

static void cancel(int) { planlab_cancel(cancelled_session); }

static void cancel_after(planlab_session *session, unsigned microseconds, unsigned again) {
    cancelled_session = session;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = cancel, .sa_flags = SA_RESTART}, nullptr);
    ualarm(microseconds, again);
}

static void cancel_at_many_times(Context *cx, Trial *trial) {
    for (unsigned delay = 10, left = 0; !left && delay < 500000; delay += delay / 2) {
        begin(cx, trial);
        cancel_after(trial->session, delay, 0);
        bool succeeded = try_scenario(trial);
        left = ualarm(0, 0);
        finish(cx, trial, succeeded, "CANCELLED");
    }
}

/* Runs once for each scenario. */
TEST(a_call_may_be_interrupted) {
    static const struct Scenario *next = scenarios;
    Trial trial = {.scenario = next++};
    begin(cx, &trial);
    assert_succeeded(trial.session, try_scenario(&trial));
    finish(cx, &trial, true, "");
    fail_each_allocation(cx, &trial);
    cancel_at_many_times(cx, &trial);
}

TEST(cancelling_stops_an_endless_query) {
    planlab_session *session = session_for_test(cx);
    cancel_after(session, 20000, 20000);
    sql_error(cx, session, "CANCELLED",
              "SELECT max(a.id ^ b.id) FROM range(9999999) a, range(9999999) b");
    ualarm(0, 0);
    assert_string_equal(sql_rows(cx, session, "SELECT 1"), "1\n");
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(scenarios) + 1] = {
        [COUNT_OF(scenarios)] = cmocka_unit_test(cancelling_stops_an_endless_query)};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        tests[i] =
            (struct CMUnitTest){.name = scenarios[i].name, .test_func = a_call_may_be_interrupted};
    }
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
