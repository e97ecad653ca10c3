/* The helpers of program.h. */
#include "support/program.h"

ProgramResult run_planlab(Context *cx, const char *input, const char *const *arguments) {
    ARRAY(const char *) command = {};
    PUSH(cx, command, installed_path(cx, "bin/planlab"));
    do {
        PUSH(cx, command, *arguments);
    } while (*arguments++);
    return program_run(cx, command.items, input, strlen(input));
}

const char *assert_status(ProgramResult result, int status) {
    if (result.status != status) {
        fail_msg("expected the status %d, got %d:\n%s%s", status, result.status, result.output.data,
                 result.errors.data);
    }
    return result.output.data;
}
