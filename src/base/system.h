/* The operating system: whole files, other programs, the clock, and planlab's own files. */
#ifndef PLANLAB_BASE_SYSTEM_H
#define PLANLAB_BASE_SYSTEM_H

#include "base/text.h"

/* A place for a file descriptor, at first -1, that is closed with `arena` at the latest. */
int *descriptor_own(Context *cx, Arena *arena);
void descriptor_close(int *descriptor);

/* The class for an error whose cause is in `errno`: OUT_OF_MEMORY, or else the given one. */
const char *class_of_errno(const char *otherwise);

/* These return false and leave the cause in `errno`. */
bool descriptor_read_all(int descriptor, Text *text);
bool descriptor_write_all(int descriptor, const char *bytes, size_t size);

/* These raise errors that name the path and the cause. A file is replaced whole or not at all, and
 * a folder is created with its parents. */
Text file_read(Context *cx, const char *path);
void file_replace(Context *cx, const char *path, const char *bytes, size_t size);
void folder_create(Context *cx, const char *path, unsigned mode);

/* A new folder, private to the user, whose path starts so. It goes with `cx->arena`. */
const char *folder_create_scratch(Context *cx, const char *start, const char *error_class);
void folder_remove(const char *path); /* with all that it holds, as far as it can */
const char *temporary_root(void);     /* $TMPDIR, or else /tmp */

typedef struct ProgramResult {
    bool found; /* false if there is no such program */
    int status; /* 0 for success */
    Text output, errors;
} ProgramResult;

/* Runs `arguments[0]`, found on PATH, with no shell. The list ends in NULL. */
ProgramResult program_run(Context *cx, const char *const *arguments, const char *input,
                          size_t input_size);

/* The same, with its temporary files in the folder `scratch`. If the statement is cancelled, it is
 * killed at once, with all that it has started. */
ProgramResult program_run_apart(Context *cx, const char *const *arguments, const char *input,
                                size_t input_size, const char *scratch);

/* The file that this code was loaded from, and a path within its installation, such as "include".
 */
char *own_library_path(Context *cx);
const char *installed_path(Context *cx, const char *relative);

int64_t clock_nanoseconds(void); /* for durations */

#endif
