/* The helpers of test.h. */
#include "support/test.h"

#include "base/map.h"
#include "base/pool.h"
#include "base/system.h"

#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

static void call_body(Context *cx, void *body) { (*(void (**)(Context *))body)(cx); }

void run_with_context(void (*body)(Context *cx)) {
    Arena arena = {};
    Context cx = context_make(memory_create(), &arena);
    Pool *pool = pool_create(3);
    cx.pool = pool;
    bool passed = protect(&cx, call_body, &body);
    arena_free(&arena);
    pool_destroy(pool);
    memory_destroy(cx.memory);
    if (!passed) {
        fail_msg("[%s] %s", cx.error.class_name, cx.error.message);
    }
}

void assert_raises(Context *cx, const char *class_name, void (*body)(Context *, void *),
                   void *argument) {
    if (protect(cx, body, argument)) {
        fail_msg("expected %s, but nothing was raised", class_name);
    }
    if (strncmp(cx->error.class_name, class_name, strlen(class_name)) != 0) {
        fail_msg("expected %s, got [%s] %s", class_name, cx->error.class_name, cx->error.message);
    }
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part)) {
        fail_msg("expected \"%s\" in:\n%s", part, text);
    }
}

const char *scratch_folder(Context *cx) {
    return folder_create_scratch(cx, P_tmpdir "/planlab-test-", "FAILED_CREATE_FOLDER");
}

const char *scratch_file(Context *cx, const char *folder, const char *name, const char *content) {
    const char *path = string_format(cx, "%s/%s", folder, name);
    folder_create(cx, dirname(string_copy(cx, path)), 0700);
    file_replace(cx, path, content, strlen(content));
    return path;
}

const char *use_new_cache(Context *cx) {
    const char *base = scratch_folder(cx);
    setenv("XDG_CACHE_HOME", base, 1);
    unsetenv("PLANLAB_CC");
    return string_format(cx, "%s/planlab", base);
}

StringList files_in(Context *cx, const char *folder) {
    glob_t found = {};
    glob(string_format(cx, "%s/*", folder), 0, nullptr, &found);
    StringList paths = {NEW_ARRAY(cx, const char *, found.gl_pathc), found.gl_pathc};
    for (size_t i = 0; i < paths.count; i++) {
        paths.items[i] = string_copy(cx, found.gl_pathv[i]);
    }
    globfree(&found);
    return paths;
}

uint64_t random_next(uint64_t *seed) {
    *seed += 0x9E3779B97F4A7C15U;
    return hash_mix(0, hash_mix(0, *seed));
}
