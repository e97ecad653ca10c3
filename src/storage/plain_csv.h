/* Whether a CSV table needs none of our reader's tidying, so that another can read it. */
#ifndef PLANLAB_STORAGE_PLAIN_CSV_H
#define PLANLAB_STORAGE_PLAIN_CSV_H

#include "types/table.h"

typedef struct PlainCsv {
    char separator, quote, escape;
    bool has_header;
} PlainCsv;

/* True if each line of each file is one row, with no blanks to drop and values as CAST spells them.
 * It reads the files. */
bool table_is_plain_csv(Context *cx, const Table *table, PlainCsv *plain);

#endif
