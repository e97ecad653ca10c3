/* Cutting a script into statements as its text arrives. */
#include "api/handles.h"

#include "sql/parser.h"

#include <stdlib.h>

struct planlab_script {
    planlab_session *session;
    char *text;
    size_t start, length, capacity; /* what is before `start` has been handed out */
    ScriptScanner scanner;
    Position position; /* of `start` */
    char hidden;       /* the byte at `start`, while the last statement's zero stands there */
    bool is_whole;
};

typedef struct Piece {
    planlab_script *script;
    const char *bytes;
    size_t size;
} Piece;

planlab_script *planlab_script_open(planlab_session *session) {
    planlab_script *script = malloc(sizeof *script);
    if (script) {
        *script = (planlab_script){.session = session, .position = {1, 1}};
    }
    return script;
}

void planlab_script_close(planlab_script *script) {
    if (script) {
        free(script->text);
        free(script);
    }
}

static void uncover(planlab_script *script) {
    if (script->hidden) {
        script->text[script->start] = script->hidden;
        script->hidden = '\0';
    }
}

static void add_piece(Context *cx, void *argument) {
    const Piece *piece = argument;
    planlab_script *script = piece->script;
    if (memchr(piece->bytes, '\0', piece->size)) {
        raise_error(cx, "INVALID_SCRIPT", "The SQL text has a zero byte. Save it as UTF-8.");
    }
    if (script->start) {
        script->length -= script->start;
        memmove(script->text, script->text + script->start, script->length);
        script->start = 0;
    }
    if (script->length + piece->size >= script->capacity) {
        size_t capacity = 2 * (script->length + piece->size);
        char *text = realloc(script->text, capacity);
        if (!text) {
            raise_error(cx, "OUT_OF_MEMORY", "There is no room for a statement this long.");
        }
        script->text = text;
        script->capacity = capacity;
    }
    memcpy(script->text + script->length, piece->bytes, piece->size);
    script->length += piece->size;
}

bool planlab_script_add(planlab_script *script, const char *bytes, size_t size) {
    uncover(script);
    script->is_whole = size == 0;
    return !size || api_call(script->session, nullptr, add_piece, &(Piece){script, bytes, size});
}

static void skip_byte_order_mark(planlab_script *script) {
    const char mark[] = "\xEF\xBB\xBF";
    if (!script->scanner.offset && script->length - script->start >= strlen(mark) &&
        memcmp(script->text + script->start, mark, strlen(mark)) == 0) {
        script->start += strlen(mark);
    }
}

bool planlab_script_next(planlab_script *script, planlab_statement *statement) {
    for (uncover(script); script->start < script->length; uncover(script)) {
        skip_byte_order_mark(script);
        char *text = script->text + script->start;
        size_t length = script->length - script->start;
        if (script_find_end(&script->scanner, text, length, script->is_whole)) {
            length = script->scanner.offset;
        } else if (!script->is_whole) {
            return false;
        }
        bool says_something = planlab_script_is_midway(script);
        script->scanner = (ScriptScanner){};
        script->start += length;
        script->hidden = script->start < script->length ? text[length] : '\0';
        text[length] = '\0';

        Position start = script->position;
        Position end = span_position(text, (Span){(uint32_t)length, (uint32_t)length});
        script->position = (Position){start.line + end.line - 1,
                                      end.column + (end.line == 1 ? start.column - 1 : 0)};
        if (says_something) {
            *statement = (planlab_statement){text, start.line, start.column};
            return true;
        }
    }
    return false;
}

bool planlab_script_is_midway(const planlab_script *script) {
    return script->scanner.has_words || script->scanner.depth;
}
