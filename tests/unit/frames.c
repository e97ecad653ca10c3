/* Frames, through the public header. tests/python covers their operators against Spark's output. */
#include "api/arrow.h"
#include "planlab.h"
#include "support/test.h"

#include <pthread.h>

/* Frees the frames that `kept` has seen, inputs first, and then the session. */
typedef struct Bench {
    Context *cx;
    planlab_session *session;
    ARRAY(planlab_frame *) frames;
} Bench;

static void close_bench(void *argument) {
    const Bench *bench = argument;
    for (size_t i = 0; i < bench->frames.count; i++) {
        planlab_frame_free(bench->frames.items[i]);
    }
    planlab_close(bench->session);
}

static Bench *open_bench(Context *cx) {
    Bench *bench = NEW(cx, Bench);
    *bench = (Bench){.cx = cx, .session = planlab_open()};
    arena_defer(cx, cx->arena, close_bench, bench);
    return bench;
}

static planlab_frame *kept(Bench *bench, planlab_frame *frame) {
    assert_non_null(frame);
    PUSH(bench->cx, bench->frames, frame);
    return frame;
}

static planlab_frame *sql(Bench *bench, const char *text) {
    return kept(bench, planlab_sql(bench->session, text));
}

static bool add_to_text(void *text, const char *bytes, size_t size) {
    text_add_bytes(text, bytes, size);
    return true;
}

static const char *explained(Context *cx, planlab_frame *frame) {
    Text text = text_make(cx);
    assert_true(planlab_explain(frame, "extended", &(planlab_output){add_to_text, .state = &text}));
    return text_string(&text);
}

static long long count_of(planlab_frame *frame) {
    long long rows = 0;
    return planlab_count(frame, &rows) ? rows : -1;
}

TEST(a_built_frame_has_the_plans_of_its_sql) {
    Bench *bench = open_bench(cx);
    planlab_frame *frame =
        kept(bench, planlab_join_using(sql(bench, "TABLE users"), sql(bench, "TABLE orders"),
                                       "left", PLANLAB_LIST("user_id")));
    frame = kept(bench, planlab_filter(frame, "amount > 100"));
    frame = kept(bench, planlab_group_by(frame, nullptr, PLANLAB_LIST("city"),
                                         PLANLAB_LIST("count(*) AS n")));
    frame = kept(bench, planlab_order_by(frame, PLANLAB_LIST("n DESC")));
    frame = kept(bench, planlab_limit(frame, 3));
    planlab_frame *written =
        sql(bench, "SELECT city, count(*) AS n FROM users LEFT JOIN orders USING (user_id) "
                   "WHERE amount > 100 GROUP BY city ORDER BY n DESC LIMIT 3");
    assert_string_equal(explained(cx, frame), explained(cx, written));
}

TEST(a_mistake_gives_null_to_the_end_of_a_chain) {
    Bench *bench = open_bench(cx);
    assert_null(planlab_limit(planlab_filter(sql(bench, "TABLE users"), "age >"), 1));
    assert_int_equal(planlab_last_error(bench->session)->kind, PLANLAB_PARSE_ERROR);
    assert_null(planlab_order_by(sql(bench, "TABLE users"), PLANLAB_LIST("age LIMIT 1")));
}

TEST(views_and_caches_outlive_the_users_handle) {
    Bench *bench = open_bench(cx);
    planlab_frame *rows = planlab_create(bench->session, "a INT", "(1), (2), (NULL)");
    const char *condition = string_format(cx, "%s.a > 1", planlab_qualifier(rows));
    assert_true(planlab_cache(rows));
    planlab_frame *view = planlab_filter(rows, condition);
    assert_true(planlab_create_view(view, "v", false));
    assert_false(planlab_create_view(rows, "v", false));
    planlab_frame_free(view);
    planlab_frame *pinned = sql(bench, "TABLE v");
    assert_true(planlab_prepare(pinned));
    assert_true(planlab_create_view(rows, "v", true));
    planlab_frame_free(rows);
    assert_int_equal(count_of(pinned), 1);
    assert_int_equal(count_of(sql(bench, "TABLE v")), 3);
}

TEST(a_stream_is_read_as_it_comes_and_its_arrays_outlive_the_session) {
    planlab_session *session = planlab_open();
    planlab_frame *frame =
        planlab_sql(session, "SELECT id, array(string(id), NULL) FROM range(1000000000000)");
    struct ArrowArrayStream stream;
    assert_true(planlab_stream(frame, &stream));
    planlab_frame_free(frame);
    struct ArrowSchema schema;
    struct ArrowArray rows;
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    assert_int_equal(stream.get_next(&stream, &rows), 0);
    stream.release(&stream);
    planlab_close(session);
    assert_string_equal(schema.children[1]->children[0]->format, "u");
    assert_int_equal(((const int64_t *)rows.children[0]->buffers[1])[7], 7);
    assert_int_equal(rows.children[1]->children[0]->null_count, rows.length);
    schema.release(&schema);
    rows.release(&rows);
}

TEST(a_cancelled_stream_ends_in_an_error) {
    Bench *bench = open_bench(cx);
    struct ArrowArrayStream stream;
    assert_false(planlab_stream(sql(bench, "SELECT nope"), &stream));
    assert_true(
        planlab_stream(sql(bench, "SELECT max(id % 77) FROM range(1000000000000000)"), &stream));
    planlab_cancel(bench->session);
    assert_int_not_equal(stream.get_next(&stream, &(struct ArrowArray){}), 0);
    assert_contains(stream.get_last_error(&stream), "CANCELLED");
    stream.release(&stream);
    assert_int_equal(count_of(sql(bench, "VALUES 1, 2")), 2);
}

TEST(the_arrays_of_a_stream_make_a_frame_again) {
    Bench *bench = open_bench(cx);
    planlab_frame *frame = sql(bench, "SELECT id, if(id = 2, NULL, array(string(id), NULL)) a, "
                                      "id > 1 b, id / 4BD d FROM range(4)");
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    struct ArrowArray rows;
    assert_true(planlab_stream(frame, &stream));
    assert_int_equal(stream.get_schema(&stream, &schema) | stream.get_next(&stream, &rows), 0);
    rows.offset = 1;
    rows.length--;
    planlab_frame *copy =
        kept(bench, planlab_from_arrow(bench->session, nullptr, &schema, &rows, 1));
    assert_null(planlab_from_arrow(bench->session, "a INT", &schema, &rows, 1));
    schema.release(&schema);
    rows.release(&rows);
    stream.release(&stream);
    assert_int_equal(count_of(kept(bench, planlab_intersect(frame, copy, true))), 3);
}

enum { THREADS = 4, ROUNDS = 20 };

/* Replaces its number by the sum of the counts of a view of that many rows. */
static void *use_own_session(void *argument) {
    long long *number = argument;
    planlab_session *session = planlab_open();
    planlab_frame *users = planlab_sql(session, "TABLE users");
    planlab_frame *some = planlab_limit(users, (int)*number);
    planlab_frame *view = planlab_sql(session, "TABLE same_name");
    *number = 0;
    for (int i = 0; i < ROUNDS && planlab_create_view(some, "same_name", true); i++) {
        *number += count_of(view);
    }
    planlab_frame_free(users);
    planlab_frame_free(some);
    planlab_frame_free(view);
    planlab_close(session);
    return nullptr;
}

TEST(sessions_on_different_threads_are_independent) {
    pthread_t threads[THREADS];
    long long *numbers = NEW_ARRAY(cx, long long, THREADS);
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i + 1;
        assert_int_equal(pthread_create(&threads[i], nullptr, use_own_session, &numbers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], nullptr);
        assert_int_equal(numbers[i], (i + 1LL) * ROUNDS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_built_frame_has_the_plans_of_its_sql),
        cmocka_unit_test(a_mistake_gives_null_to_the_end_of_a_chain),
        cmocka_unit_test(views_and_caches_outlive_the_users_handle),
        cmocka_unit_test(a_stream_is_read_as_it_comes_and_its_arrays_outlive_the_session),
        cmocka_unit_test(a_cancelled_stream_ends_in_an_error),
        cmocka_unit_test(the_arrays_of_a_stream_make_a_frame_again),
        cmocka_unit_test(sessions_on_different_threads_are_independent),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
