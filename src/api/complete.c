/* The words that may come next, for a shell or an editor. */
#include "api/handles.h"

#include "analyze/analyze.h"
#include "expr/registry.h"
#include "rewrite/rewriter.h"
#include "storage/catalog.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static const char keywords[] =
    "ALL ANALYZE AND ANTI ASC BETWEEN BY CACHE CASE CAST CREATE CROSS CUBE DATABASE DESC DESCRIBE "
    "DISTINCT DROP ELSE END EXCEPT EXISTS EXPLAIN EXTENDED FILTER FORMATTED FROM FULL GROUP HAVING "
    "INDEX INNER INSERT INTERSECT INTERVAL INTO JOIN LATERAL LEFT LIKE LIMIT NOT NULL OFFSET "
    "OPTIONS ORDER OUTER OVER PARTITION RIGHT ROLLUP SELECT SEMI SET SHOW TABLE TABLES TEMPORARY "
    "THEN UNION USING VALUES VIEW WHEN WHERE WINDOW WITH";

typedef struct Completion {
    const char *text, *word;
    Output output;
    ARRAY(const char *) found;
    const char *table; /* whose columns are being listed */
} Completion;

static void offer(Context *cx, Completion *completion, const char *name) {
    if (strncasecmp(name, completion->word, strlen(completion->word)) == 0) {
        PUSH(cx, completion->found, name);
    }
}

static void offer_all(Context *cx, Completion *completion, StringList names) {
    for (size_t i = 0; i < names.count; i++) {
        offer(cx, completion, names.items[i]);
    }
}

static void offer_columns(Context *cx, void *argument) {
    Completion *completion = argument;
    CatalogEntry entry;
    if (catalog_find(cx, (StringList){&completion->table, 1}, &entry) && entry.table) {
        for (size_t i = 0; i < entry.table->column_count; i++) {
            offer(cx, completion, entry.table->columns[i].name);
        }
    }
}

static void offer_sql(Context *cx, Completion *completion) {
    CatalogListing tables = catalog_list(cx, nullptr);
    for (size_t i = 0; i < tables.count; i++) {
        completion->table = tables.items[i].name;
        offer(cx, completion, completion->table);
        if (strcasestr(completion->text, completion->table)) {
            try_to(cx, offer_columns, completion); /* a file that can't be read offers none */
        }
    }
    if (!*completion->word) {
        return;
    }
    offer_all(cx, completion, function_names(cx));
    offer_all(cx, completion, syntax_function_names());
    char *words = string_copy(cx, keywords);
    for (char *at = words; *at && islower((unsigned char)*completion->word); at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    while (words) {
        offer(cx, completion, strsep(&words, " "));
    }
}

static bool starts_with(const char *text, const char *word) {
    return strncasecmp(text + strspn(text, " \n"), word, strlen(word)) == 0;
}

static void complete(Context *cx, void *argument) {
    Completion *completion = argument;
    if (starts_with(completion->text, "set ") || starts_with(completion->text, "reset ")) {
        for (size_t i = 0; i < setting_count; i++) {
            offer(cx, completion, all_settings[i].key);
        }
    } else if (starts_with(completion->text, "rules ")) {
        Schedule schedule = rewriter_schedule(cx);
        for (size_t i = 0; i < schedule.count; i++) {
            offer(cx, completion, schedule.items[i].rule->name);
        }
    } else {
        offer_sql(cx, completion);
    }

    const char **found = completion->found.items;
    if (found) {
        qsort(found, completion->found.count, sizeof *found, string_order);
    }
    Text text = text_make(cx);
    for (size_t i = 0; i < completion->found.count; i++) {
        if (i == 0 || strcmp(found[i], found[i - 1]) != 0) {
            text_add_printable(&text, found[i], strlen(found[i]));
            text_add_char(&text, '\n');
        }
    }
    output_flush(&completion->output, &text);
}

bool planlab_complete(planlab_session *session, const char *text, const char *word,
                      const planlab_output *output) {
    return api_call(session, nullptr, complete,
                    &(Completion){.text = text, .word = word, .output = output_of(output)});
}
