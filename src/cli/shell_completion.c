/* The tab key: it adds what all candidates share, and lists them when that is nothing. */
#include "cli/shell.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_LISTED = 120, SCREEN_WIDTH = 80 };

static bool is_part_of_word(char character, bool is_setting) {
    return isalnum((unsigned char)character) || character == '_' || (character & 0x80) ||
           (is_setting && character == '.');
}

static void write_candidates(Shell *shell, const char *line, const char *start, const char *word,
                             FILE *stream) {
    char *text = nullptr;
    bool wants_rule =
        (strncmp(line, "\\why ", 5) == 0 && start == line + 5) || strncmp(line, "\\rules ", 7) == 0;
    if (*line == '\\' && start == line + 1) {
        shell_write_command_names(word, stream);
    } else if (asprintf(&text, "%s%s",
                        wants_rule     ? "rules "
                        : shell->typed ? shell->typed
                                       : "",
                        line) >= 0) {
        planlab_complete(shell->cli->session, text, word,
                         &(planlab_output){.write = write_to_stream, .state = stream});
        free(text);
    }
}

/* The length of what all lines start with, without case and in whole characters. */
static size_t shared_length(const char *lines) {
    size_t length = strcspn(lines, "\n");
    for (const char *line = lines; *line; line += strcspn(line, "\n") + 1) {
        while (strncasecmp(lines, line, length) != 0 || (lines[length] & 0xC0) == 0x80) {
            length--;
        }
    }
    return length;
}

static void list(const char *lines) {
    int column = SCREEN_WIDTH;
    for (int count = 0; *lines && count < MOST_LISTED; count++) {
        int length = (int)strcspn(lines, "\n");
        if (column + length >= SCREEN_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%.*s  ", length, lines);
        lines += length + 1;
    }
    puts(*lines ? "..." : "");
}

static unsigned char use_candidates(EditLine *editor, const char *word, char *lines) {
    if (!*lines) {
        return CC_ERROR;
    }
    size_t length = shared_length(lines);
    bool is_only = !lines[strcspn(lines, "\n") + 1];
    if (length <= strlen(word) && !is_only) {
        list(lines);
        return CC_REDISPLAY;
    }
    lines[length] = '\0';
    el_deletestr(editor, (int)mbstowcs(nullptr, word, 0));
    el_insertstr(editor, lines);
    return CC_REFRESH;
}

unsigned char shell_complete(EditLine *editor, int) {
    Shell *shell = nullptr;
    el_get(editor, EL_CLIENTDATA, &shell);
    const LineInfo *info = el_line(editor);
    char *line = strndup(info->buffer, (size_t)(info->lastchar - info->buffer));
    char *candidates = nullptr;
    size_t size = 0;
    FILE *stream = line ? open_memstream(&candidates, &size) : nullptr;
    unsigned char result = CC_ERROR;
    if (stream) {
        const char *cursor = line + (info->cursor - info->buffer);
        const char *start = cursor;
        while (start > line && is_part_of_word(start[-1], strncasecmp(line, "set ", 4) == 0)) {
            start--;
        }
        char word[cursor - start + 1];
        snprintf(word, sizeof word, "%s", start);
        write_candidates(shell, line, start, word, stream);
        result = fclose(stream) == 0 ? use_candidates(editor, word, candidates) : CC_ERROR;
    }
    free(candidates);
    free(line);
    return result;
}
