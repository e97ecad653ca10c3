/* Running the `planlab` program of this build from a test. */
#ifndef PLANLAB_TESTS_SUPPORT_PROGRAM_H
#define PLANLAB_TESTS_SUPPORT_PROGRAM_H

#include "base/system.h"
#include "support/test.h"

/* `PLANLAB(cx, "", "run", "SELECT 1")`: the standard input, then the arguments. */
#define PLANLAB(cx, input, ...) run_planlab(cx, input, (const char *[]){__VA_ARGS__, nullptr})

ProgramResult run_planlab(Context *cx, const char *input, const char *const *arguments);

/* Fails the test, showing the program's messages, unless it ended with `status`. Returns its
 * output. */
const char *assert_status(ProgramResult result, int status);

#endif
