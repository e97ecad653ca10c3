/* The helpers of fuzz.h. */
#include "fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

planlab_session *fuzz_session(void) {
    planlab_session *session = planlab_open();
    if (!session || !planlab_set(session, "planlab.threads", "1") ||
        !planlab_set(session, "planlab.memoryLimit", "256m") ||
        !planlab_set(session, "planlab.codegen", "off") ||
        !planlab_set(session, "planlab.validate", "true")) {
        abort();
    }
    return session;
}

/* Refusing the second megabyte ends a query over a file that claims endless rows. */
static bool take_one_piece(void *taken, const char *, size_t) { return ++*(int *)taken == 1; }

void fuzz_statement(planlab_session *session, const char *sql) {
    planlab_output output = {.write = take_one_piece, .state = &(int){}, .format = PLANLAB_JSON};
    planlab_frame *frame = planlab_sql(session, sql);
    bool succeeded = frame && planlab_run(frame, &output);
    if (!succeeded && strncmp(planlab_last_error(session)->class_name, "INTERNAL_ERROR",
                              strlen("INTERNAL_ERROR")) == 0) {
        fprintf(stderr, "%s\n", planlab_last_error(session)->message);
        abort();
    }
    planlab_frame_free(frame);
}

void fuzz_file(const char *suffix, const uint8_t *data, size_t size) {
    char path[100];
    snprintf(path, sizeof path, "%s/planlab-fuzz-XXXXXX%s", P_tmpdir, suffix);
    int descriptor = mkstemps(path, (int)strlen(suffix));
    if (descriptor < 0 || write(descriptor, data, size) != (ssize_t)size ||
        close(descriptor) != 0) {
        abort();
    }
    planlab_session *session = fuzz_session();
    planlab_add_table(session, "t", path);
    fuzz_statement(session, "SELECT * FROM t");
    fuzz_statement(session, "SELECT * FROM t AS t(a, b, c) WHERE a > 1 AND b IS NOT NULL");
    planlab_close(session);
    unlink(path);
}
