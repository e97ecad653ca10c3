/* The helpers of files.h. */
#include "support/files.h"

#include "base/system.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

/* cmocka runs one test at a time. */
static void (*file_test)(Context *cx, const char *path);
static const char *current_path;

static void test_current(Context *cx) { file_test(cx, current_path); }

static void test_file(void **state) {
    current_path = *state;
    run_with_context(test_current);
}

int run_file_tests(int argc, char **argv, const char *pattern,
                   void (*test)(Context *cx, const char *path)) {
    glob_t found = {};
    if (argc < 2 && glob(pattern, GLOB_BRACE, nullptr, &found) != 0) {
        fprintf(stderr, "No file matches %s. Run this from the repository's root.\n", pattern);
        return EXIT_FAILURE;
    }
    size_t count = argc < 2 ? found.gl_pathc : (size_t)argc - 1;
    struct CMUnitTest tests[count];
    for (size_t i = 0; i < count; i++) {
        char *path = argc < 2 ? found.gl_pathv[i] : argv[i + 1];
        tests[i] = (struct CMUnitTest){.name = path, .test_func = test_file, .initial_state = path};
    }
    file_test = test;
    int failed = _cmocka_run_group_tests(pattern, tests, count, nullptr, nullptr);
    globfree(&found);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

Paragraphs read_paragraphs(Context *cx, const char *path) {
    Paragraphs paragraphs = {};
    Text comments = text_make(cx);
    ARRAY(const char *) lines = {};
    char *rest = file_read(cx, path).data;
    for (size_t number = 1; rest || lines.count; number++) {
        const char *line = rest ? strsep(&rest, "\n") : "";
        if (!lines.count && (*line == '#' || (!*line && comments.length))) {
            text_format(&comments, "%s\n", line);
        } else if (*line) {
            PUSH(cx, lines, line);
        } else if (lines.count) {
            PUSH(cx, paragraphs,
                 (Paragraph){
                     number - lines.count, text_string(&comments), {lines.items, lines.count}});
            comments = text_make(cx);
            memset(&lines, 0, sizeof lines);
        }
    }
    return paragraphs;
}

size_t find_divider(StringList lines) {
    size_t at = 0;
    while (at < lines.count && strncmp(lines.items[at], "----", 4) != 0) {
        at++;
    }
    return at;
}

const char *join_lines(Context *cx, StringList lines, size_t start, size_t end) {
    Text text = text_make(cx);
    for (size_t i = start; i < end; i++) {
        text_format(&text, "%s\n", lines.items[i]);
    }
    return text_string(&text);
}
