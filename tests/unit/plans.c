/* The golden plans of tests/plans. A case is a script, then `---- PHASE`, then the plan of its last
 * statement in that phase. With PLANLAB_BLESS set, as by `make bless`, the files are rewritten. */
#include "support/files.h"
#include "support/sql.h"

#include "api/handles.h"
#include "base/map.h"
#include "base/system.h"
#include "session/statements.h"
#include "sql/notation.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Case {
    const char *script, *phase;
    Text plan;
} Case;

/* Numbers ids in the order they appear, so that a plan doesn't depend on how many were used up. */
static void add_renumbered(Context *cx, Text *text, const char *plan) {
    Map numbers = {};
    while (*plan) {
        text_add_char(text, *plan++);
        if (plan[-1] == '#' && isdigit((unsigned char)*plan)) {
            uint64_t id = strtoull(plan, (char **)&plan, 10);
            if (!map_get(&numbers, id)) {
                map_put(cx, &numbers, id, string_format(cx, "%zu", numbers.count + 1));
            }
            text_add(text, map_get(&numbers, id));
        }
    }
}

static void plan_case(Context *cx, void *argument) {
    Case *test = argument;
    Journey journey = statement_journey(cx, statements_run_to_last(cx, test->script, &(size_t){}));
    Node **plans[] = {&journey.parsed, &journey.analyzed, &journey.optimized, &journey.physical};
    for (Phase phase = PHASE_PARSED; phase < COUNT_OF(plans); phase++) {
        if (strcmp(phase_name(phase), test->phase) == 0) {
            journey_advance(cx, &journey, phase);
            add_renumbered(cx, &test->plan, plan_text(cx, *plans[phase]));
            return;
        }
    }
    raise_error(cx, "BAD_TEST", "There is no phase `%s`.", test->phase);
}

static void test_file(Context *cx, const char *path) {
    planlab_session *session = session_for_test(cx);
    Paragraphs paragraphs = read_paragraphs(cx, path);
    Text rewritten = text_make(cx);
    int changed = 0;
    for (size_t i = 0; i < paragraphs.count; i++) {
        const Paragraph *paragraph = &paragraphs.items[i];
        StringList lines = paragraph->lines;
        size_t divider = find_divider(lines);
        const char *phase = divider < lines.count ? lines.items[divider] : "";
        phase += strspn(phase, "- ");
        Case test = {join_lines(cx, lines, 0, divider), *phase ? phase : "optimized",
                     text_make(cx)};

        Settings settings = session->session.settings;
        assert_succeeded(session, api_call(session, nullptr, plan_case, &test));
        session->session.settings = settings;

        const char *plan = text_string(&test.plan);
        text_format(&rewritten, "%s%s%s---- %s\n%s", i ? "\n" : "", paragraph->comments,
                    test.script, test.phase, plan);
        if (strcmp(plan, join_lines(cx, lines, divider + 1, lines.count)) != 0) {
            fprintf(stderr, "%s:%zu: the plan is now\n%s", path, paragraph->line, plan);
            changed++;
        }
    }
    if (getenv("PLANLAB_BLESS")) {
        file_replace(cx, path, rewritten.data, rewritten.length);
    } else {
        assert_int_equal(changed, 0);
    }
}

int main(int argc, char **argv) {
    return run_file_tests(argc, argv, "tests/plans/*.test", test_file);
}
