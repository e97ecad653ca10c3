/* Fuzzes the rule compiler, from a user's text to its C, against the declarations that rules use.
 */
#include "fuzz/fuzz.h"

#include "base/system.h"
#include "compiler.h"

#include <stdlib.h>

static const char *const declarations[] = {
    "rules/nodes.rules",      "rules/prelude.rules",           "rules/functions.rules",
    "rules/properties.rules", "rules/optimizer/batches.rules",
};

static Source *parsed(Compiler *compiler, const char *path, const char *text, bool is_users) {
    Source *source = NEW(compiler->cx, Source);
    *source = (Source){.path = path, .text = text, .length = strlen(text), .is_users = is_users};
    PUSH(compiler->cx, compiler->sources, source);
    parse_source(compiler, source);
    return source;
}

static void compile(Context *cx, void *text) {
    Compiler compiler = {.cx = cx};
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        parsed(&compiler, declarations[i], file_read(cx, declarations[i]).data, false);
    }
    Source *users = parsed(&compiler, "fuzzed.rules", text, true);
    declare_all(&compiler);
    check_source(&compiler, users);
    if (!compiler.error_count) {
        emit_rule_file(&compiler, users, "users_rule_file");
    }
    diagnostics_text(&compiler);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {};
    Context cx = context_make(memory_create(), &arena);
    char *text = strndup((const char *)data, size);
    if (!protect(&cx, compile, text) && strcmp(cx.error.class_name, "TOO_DEEPLY_NESTED") != 0) {
        abort();
    }
    free(text);
    arena_free(&arena);
    memory_destroy(cx.memory);
    return 0;
}
