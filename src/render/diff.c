/* A longest common subsequence of lines, between the common start and the common end. */
#include "render/diff.h"

enum { MOST_CELLS = 4 << 20 }; /* past this, the middle is shown as replaced whole */

static StringList split_lines(Context *cx, const char *text) {
    ARRAY(const char *) lines = {};
    for (char *rest = string_copy(cx, text); rest && *rest;) {
        PUSH(cx, lines, strsep(&rest, "\n"));
    }
    return (StringList){lines.items, lines.count};
}

static bool same_operator(const char *a, const char *b) {
    return strcmp(a + strspn(a, " :+-"), b + strspn(b, " :+-")) == 0;
}

static void add_middle(Context *cx, Diff *diff, StringList old, StringList new) {
    size_t width = new.count + 1;
    bool aligns = (old.count + 1) * width <= MOST_CELLS;
    uint16_t *common = aligns ? NEW_ARRAY(cx, uint16_t, (old.count + 1) * width) : nullptr;
    for (size_t i = old.count; aligns && i-- > 0;) {
        for (size_t j = new.count; j-- > 0;) {
            uint16_t *cell = &common[i * width + j];
            *cell = same_operator(old.items[i], new.items[j]) ? cell[width + 1] + 1
                                                              : MAX(cell[width], cell[1]);
        }
    }
    for (size_t i = 0, j = 0; i < old.count || j < new.count;) {
        bool both = aligns && i < old.count && j < new.count;
        if (both && same_operator(old.items[i], new.items[j])) {
            PUSH(cx, *diff, (DiffLine){' ', new.items[j]});
            i++, j++;
        } else if (both ? common[(i + 1) * width + j] >= common[i * width + j + 1]
                        : i < old.count) {
            PUSH(cx, *diff, (DiffLine){'-', old.items[i++]});
        } else {
            PUSH(cx, *diff, (DiffLine){'+', new.items[j++]});
        }
    }
}

Diff diff_plans(Context *cx, const char *before, const char *after) {
    StringList old = split_lines(cx, before);
    StringList new = split_lines(cx, after);
    size_t shorter = MIN(old.count, new.count);
    size_t head = 0;
    while (head < shorter && same_operator(old.items[head], new.items[head])) {
        head++;
    }
    size_t tail = 0;
    while (head + tail < shorter &&
           same_operator(old.items[old.count - 1 - tail], new.items[new.count - 1 - tail])) {
        tail++;
    }

    Diff diff = {};
    for (size_t i = 0; i < head; i++) {
        PUSH(cx, diff, (DiffLine){' ', new.items[i]});
    }
    add_middle(cx, &diff, (StringList){old.items + head, old.count - head - tail},
               (StringList){new.items + head, new.count - head - tail});
    for (size_t i = new.count - tail; i < new.count; i++) {
        PUSH(cx, diff, (DiffLine){' ', new.items[i]});
    }
    return diff;
}
