/* The walk through a query's steps, and the stepper on a terminal. */
#include "support/program.h"
#include "support/sql.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

typedef struct Visit {
    Context *cx;
    planlab_session *session;
    const char *answer; /* that each resolved plan must give */
    size_t answers;
    const char *last_title;
} Visit;

static bool walk_query(Context *cx, Visit *visit, const char *const *settings, const char *query,
                       planlab_walker *walker) {
    visit->cx = cx;
    visit->session = session_for_test(cx);
    for (; settings && *settings; settings += 2) {
        assert_true(planlab_set(visit->session, settings[0], settings[1]));
    }
    planlab_frame *frame = planlab_sql(visit->session, query);
    bool succeeded = planlab_walk_steps(frame, walker, visit);
    planlab_frame_free(frame);
    return succeeded;
}

/* ---- Views ---- */

static void assert_fits(planlab_walk *walk, const planlab_step *steps, size_t count, void *state) {
    Visit *visit = state;
    for (size_t i = 0; i < 4 * count; i++) {
        size_t width = i / 4 % 2 ? 80 : 33;
        Text text = text_make(visit->cx);
        planlab_output output = output_for_test(&text, PLANLAB_TABLE);
        assert_true(planlab_walk_show(walk, i / 4, (planlab_view)(i % 4), width, &output));
        assert_true(text.length > 0);
        for (const char *line = text_string(&text); *line; line += strcspn(line, "\n") + 1) {
            assert_in_range(string_width(line, strcspn(line, "\n")), 0, width);
        }
        assert_null(strchr(text_string(&text), '\033'));
    }
    assert_false(planlab_walk_show(walk, count, PLANLAB_CHANGE, 80, &(planlab_output){}));
    visit->last_title = string_copy(visit->cx, steps[count - 1].title);
}

TEST(each_view_fits_its_width) {
    assert_true(
        walk_query(cx, &(Visit){}, nullptr,
                   "SELECT name AS "
                   "`名前名前名前名前名前名前名前名前名前名前名前名前名前名前名前名前名前名前`, "
                   "'\033[2J', *, age + (1 + 2) FROM users u JOIN orders USING (user_id) "
                   "WHERE EXISTS (SELECT 1 FROM users WHERE age > u.age AND city = u.city)",
                   assert_fits));
}

TEST(a_failed_query_is_walked_up_to_its_error) {
    Visit visit = {};
    assert_false(walk_query(cx, &visit, nullptr, "SELECT nmae FROM users", assert_fits));
    assert_string_equal(visit.last_title, "Error");
}

TEST(the_listing_of_a_failed_query_goes_as_far_as_it_came) {
    ProgramResult result = PLANLAB(cx, "", "step", "SELECT name, nmae FROM users");
    assert_contains(assert_status(result, 1), "\n1. ");
    assert_contains(result.errors.data, "UNRESOLVED_COLUMN");
}

TEST(a_firing_in_a_very_large_plan_shows_only_its_surroundings) {
    Text query = text_make(cx);
    text_add(&query, "SELECT name FROM users WHERE age = 1 + 2");
    for (int i = 0; i < 1700; i++) {
        text_format(&query, " OR age = -%d", i);
    }
    const char *sql = text_string(&query);
    const char *listing = assert_status(PLANLAB(cx, sql, "step", "--format=json", "-"), 0);
    assert_contains(listing, "\"partial\":true");
    assert_true(strlen(listing) < 10 << 20);
    assert_contains(assert_status(PLANLAB(cx, sql, "trace", "-o", "-", "-"), 0), "</html>");
    assert_contains(assert_status(PLANLAB(cx, sql, "why", "FoldConstants", "-"), 0), "=> 3\n");
}

/* ---- Rows ---- */

/* Each operator of each phase's last plan runs, or says why it can't stand alone. */
static void assert_rows(planlab_walk *walk, const planlab_step *steps, size_t count, void *state) {
    Visit *visit = state;
    for (size_t i = 0; i < count; i++) {
        for (size_t line = 0; line == 0 || !steps[i].batch; line++) {
            Text text = text_make(visit->cx);
            planlab_output output = output_for_test(&text, PLANLAB_CSV);
            if (!planlab_walk_rows(walk, i, PLANLAB_AFTER, line, 5, &output)) {
                const planlab_error *error = planlab_last_error(visit->session);
                if (strcmp(error->class_name, "INVALID_OPTION") == 0) {
                    break;
                }
                assert_contains(error->class_name, "PLAN_NOT_SELF_CONTAINED");
            } else if (line == 0 &&
                       !(steps[i].batch && strcmp(steps[i].batch, "Strategies") == 0)) {
                assert_string_equal(strchr(text_string(&text), '\n') + 1, visit->answer);
                visit->answers++;
            }
        }
    }
}

TEST(the_root_yields_the_same_rows_at_each_step) {
    const char *const spark[] = {"planlab.costModel", "spark",
                                 "spark.sql.autoBroadcastJoinThreshold", "-1", nullptr};
    const struct {
        const char *const *settings;
        const char *query, *answer;
    } cases[] = {
        {nullptr,
         "SELECT count(*) FROM range(9) a WHERE id > (SELECT count(*) FROM range(4) WHERE id < "
         "a.id)",
         "4\n"},
        {nullptr,
         "WITH t AS (SELECT id % 3 AS k, sum(id) AS s FROM range(9) GROUP BY 1), "
         "u AS (SELECT * FROM t WHERE k > 0) SELECT sum(a.s + b.s + c.s) FROM u a, u b, t c",
         "468\n"},
        {nullptr, "SELECT id FROM range(1000000000000) WHERE true AND id > 2", "3\n4\n5\n6\n7\n"},
        {spark,
         "SELECT count(*), avg(a.id), count(DISTINCT b.id) FROM range(6) a JOIN range(6) b ON a.id "
         "= b.id",
         "6,2.5,6\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Visit visit = {.answer = cases[i].answer};
        assert_true(walk_query(cx, &visit, cases[i].settings, cases[i].query, assert_rows));
        assert_true(visit.answers >= 3);
    }
}

/* ---- The terminal ---- */

typedef struct Screen {
    int master, slave;
    pid_t child;
} Screen;

static Screen start_stepper(Context *cx, const char *query) {
    Screen screen = {.master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
    assert_true(screen.master >= 0 && grantpt(screen.master) == 0 && unlockpt(screen.master) == 0);
    screen.slave = open(ptsname(screen.master), O_RDWR | O_NOCTTY | O_CLOEXEC);
    const char *program = installed_path(cx, "bin/planlab");
    screen.child = fork();
    if (screen.child == 0) {
        for (int stream = 0; stream < 3; stream++) {
            dup2(screen.slave, stream);
        }
        setenv("TERM", "xterm", 1);
        execl(program, program, "step", query, nullptr);
        _exit(127);
    }
    return screen;
}

static void type_until(Context *cx, const Screen *screen, const char *keys, const char *expected) {
    assert_true(descriptor_write_all(screen->master, keys, strlen(keys)));
    Text text = text_make(cx);
    while (!strstr(text_string(&text), expected)) {
        if (poll(&(struct pollfd){screen->master, POLLIN, 0}, 1, 60 * 1000) != 1) {
            kill(screen->child, SIGKILL);
            assert_contains(text_string(&text), expected);
        }
        text.length += (size_t)read(screen->master, text_reserve(&text, 4096), 4096);
    }
}

/* Returns the status of the program, once it has given the terminal back. */
static int finish(Context *cx, const Screen *screen, const char *keys) {
    type_until(cx, screen, keys, "\033[?25h\033[?1049l");
    int status = 0;
    waitpid(screen->child, &status, 0);
    struct termios modes;
    assert_int_equal(tcgetattr(screen->slave, &modes), 0);
    assert_true((modes.c_lflag & ICANON) && (modes.c_lflag & ECHO));
    close(screen->master);
    close(screen->slave);
    return status;
}

TEST(keys_move_through_steps_and_panes) {
    Screen screen = start_stepper(cx, "SELECT name FROM users WHERE user_id = 3 + 4");
    type_until(cx, &screen, "", "Parsed plan");
    type_until(cx, &screen, "\033[C", " 1/");
    type_until(cx, &screen, "\t", "Analyzed plan");
    type_until(cx, &screen, "/foldconst\n", "= 7)");
    type_until(cx, &screen, "s", "rule FoldConstants");
    type_until(cx, &screen, "p\n", "user_7");
    type_until(cx, &screen, "/nothing\n", "No such rule fired");
    assert_int_equal(finish(cx, &screen, "q"), 0);
}

TEST(an_interrupt_ends_a_long_run_and_a_kill_restores_the_terminal) {
    Screen screen = start_stepper(cx, "SELECT max(id % 7) FROM range(100000000000000)");
    type_until(cx, &screen, "", "Parsed plan");
    type_until(cx, &screen, "\tr", "Running.");
    do { /* one that comes before the run has begun cancels nothing */
        kill(screen.child, SIGINT);
    } while (poll(&(struct pollfd){screen.master, POLLIN, 0}, 1, 2000) == 0);
    type_until(cx, &screen, "", "cancelled");
    kill(screen.child, SIGTERM);
    assert_int_equal(WTERMSIG(finish(cx, &screen, "")), SIGTERM);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_view_fits_its_width),
        cmocka_unit_test(a_failed_query_is_walked_up_to_its_error),
        cmocka_unit_test(the_listing_of_a_failed_query_goes_as_far_as_it_came),
        cmocka_unit_test(a_firing_in_a_very_large_plan_shows_only_its_surroundings),
        cmocka_unit_test(the_root_yields_the_same_rows_at_each_step),
        cmocka_unit_test(keys_move_through_steps_and_panes),
        cmocka_unit_test(an_interrupt_ends_a_long_run_and_a_kill_restores_the_terminal),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
