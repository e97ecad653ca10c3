/* The SQL files of tests/answers. Each must give its answers in every configuration. A case under
 * the comment `# large` is spared those that join by nested loops. */
#include "support/answer.h"
#include "support/files.h"
#include "support/reference.h"
#include "support/sql.h"

#include <libgen.h>
#include <stdio.h>

static const struct Configuration {
    const char *name, *settings;
    bool loops;
    Phase reference; /* whose plan the reference evaluator runs; PHASE_PARSED for the engine */
} configurations[] = {
    {"by default", "SET planlab.threads=3", false, PHASE_PARSED},
    {"with rules off", "SET spark.sql.optimizer.excludedRules=*; SET planlab.threads=1", true,
     PHASE_PARSED},
    {"as Spark with no broadcasts",
     "SET planlab.costModel=spark; SET spark.sql.shuffle.partitions=3;"
     "SET spark.sql.autoBroadcastJoinThreshold=-1",
     false, PHASE_PARSED},
    {"on the reference, analyzed", "", true, PHASE_ANALYZED},
    {"on the reference, optimized", "", true, PHASE_OPTIMIZED},
};

static bool run_statement(planlab_session *session, Phase reference, const char *sql, Text *reply) {
    planlab_output output = output_for_test(reply, PLANLAB_JSON);
    if (reference != PHASE_PARSED) {
        return run_on_reference(session, sql, reference, &output);
    }
    planlab_frame *frame = planlab_sql(session, sql);
    bool succeeded = frame && planlab_run(frame, &output);
    planlab_frame_free(frame);
    return succeeded;
}

/* NULL if the case holds. */
static const char *run_case(Context *cx, planlab_session *session, Phase reference,
                            StringList lines) {
    const char *head = lines.items[0];
    size_t divider = find_divider(lines);
    Text reply = text_make(cx);
    bool succeeded = run_statement(session, reference, join_lines(cx, lines, 1, divider), &reply);
    const planlab_error *error = planlab_last_error(session);

    if (*planlab_warnings(session)) {
        return planlab_warnings(session);
    }

    char class_name[100];
    if (sscanf(head, "statement error %99s", class_name) == 1) {
        bool is_right =
            !succeeded && strncmp(error->class_name, class_name, strlen(class_name)) == 0;
        return is_right ? nullptr
                        : string_format(cx, "expected %s, got %s", class_name,
                                        succeeded ? "a result" : error->class_name);
    }
    if (!succeeded) {
        return string_format(cx, "[%s] %s", error->class_name, error->message);
    }
    if (strcmp(head, "statement ok") == 0) {
        return nullptr;
    }
    if (divider + 1 >= lines.count) {
        return string_format(cx, "the case has no answer; the reply is %s", text_string(&reply));
    }
    StringList expected = {lines.items + divider + 1, lines.count - divider - 1};
    return answer_difference(cx, expected, strcmp(head, "query ordered") == 0, text_string(&reply));
}

static int run_file(Context *cx, const char *path, const struct Configuration *configuration) {
    planlab_session *session = session_for_test(cx);
    sql_rows(cx, session, configuration->settings);
    Paragraphs paragraphs = read_paragraphs(cx, path);
    int failed = 0;
    for (size_t i = 0; i < paragraphs.count; i++) {
        StringList lines = paragraphs.items[i].lines;
        if (strncmp(lines.items[0], "data ", 5) == 0) {
            const char *data =
                string_format(cx, "%s/%s", dirname(string_copy(cx, path)), lines.items[0] + 5);
            assert_succeeded(session, planlab_add_folder(session, data));
            continue;
        }
        if (configuration->loops && strstr(paragraphs.items[i].comments, "# large\n")) {
            continue;
        }
        const char *difference = run_case(cx, session, configuration->reference, lines);
        if (difference) {
            fprintf(stderr, "%s:%zu: %s: %.400s\n", path, paragraphs.items[i].line,
                    configuration->name, difference);
            failed++;
        }
    }
    return failed;
}

static void test_file(Context *cx, const char *path) {
    int failed = 0;
    for (size_t i = 0; i < COUNT_OF(configurations); i++) {
        failed += run_file(cx, path, &configurations[i]);
    }
    assert_int_equal(failed, 0);
}

int main(int argc, char **argv) {
    return run_file_tests(argc, argv, "tests/answers/{,*/}*.slt", test_file);
}
