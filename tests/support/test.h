/* What unit tests share: cmocka, a context for each test, scratch files and seeded randomness. */
#ifndef PLANLAB_TESTS_SUPPORT_TEST_H
#define PLANLAB_TESTS_SUPPORT_TEST_H

#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Defines a test whose body has a fresh `Context *cx` with a pool of three threads. An error that
 * the body raises fails the test. List it with `cmocka_unit_test(name)`. */
#define TEST(name)                                                                                 \
    static void name##_body(Context *cx);                                                          \
    static void name(void **) { run_with_context(name##_body); }                                   \
    static void name##_body([[maybe_unused]] Context *cx)

void run_with_context(void (*body)(Context *cx));

/* Fails unless `body` raises an error whose class starts with `class_name`; it stays in
 * `cx->error`. */
void assert_raises(Context *cx, const char *class_name, void (*body)(Context *, void *),
                   void *argument);
void assert_contains(const char *text, const char *part);

/* A new folder, which goes when `cx->arena` does. */
const char *scratch_folder(Context *cx);
/* Writes `folder/name`, with any folders in `name`, and returns that path. */
const char *scratch_file(Context *cx, const char *folder, const char *name, const char *content);

StringList files_in(Context *cx, const char *folder); /* their paths, sorted */

/* Points the cache of compiled code at a scratch folder, and returns that path. */
const char *use_new_cache(Context *cx);

/* The same seed gives the same numbers. */
uint64_t random_next(uint64_t *seed);
static inline uint64_t random_below(uint64_t *seed, uint64_t bound) {
    return random_next(seed) % bound;
}

#endif
