/* What the libFuzzer targets share. Any error is a fine answer to bad input, except INTERNAL_ERROR.
 */
#ifndef PLANLAB_TESTS_FUZZ_FUZZ_H
#define PLANLAB_TESTS_FUZZ_FUZZ_H

#include "planlab.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* On one thread, with little memory. */
planlab_session *fuzz_session(void);

void fuzz_statement(planlab_session *session, const char *sql);

/* Queries the bytes as a file with this suffix. */
void fuzz_file(const char *suffix, const uint8_t *data, size_t size);

#endif
