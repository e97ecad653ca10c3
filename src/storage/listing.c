/* From a path to the files of a table, and the source that reads them. */
#include "storage/storage.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

/* A new format adds its row here. The first is for files whose name says nothing. */
static const Source *const sources[] = {&csv_source, &parquet_source};

enum { MOST_FOLDER_LEVELS = 32 };

typedef ARRAY(ListedFile) Found;

const Source *source_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (names_equal(sources[i]->name, name)) {
            return sources[i];
        }
    }
    return nullptr;
}

const Source *source_of_path(const char *path, size_t *stem_length) {
    size_t length = strlen(path);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        for (const char *const *suffix = sources[i]->suffixes; *suffix; suffix++) {
            size_t size = strlen(*suffix);
            if (size < length && strcasecmp(path + length - size, *suffix) == 0) {
                *stem_length = length - size;
                return sources[i];
            }
        }
    }
    return nullptr;
}

/* Writers leave _SUCCESS, _metadata and .crc files beside the data. */
static bool is_hidden(const char *name) {
    return name[0] == '.' || (name[0] == '_' && !strchr(name, '='));
}

[[noreturn]] static void raise_unlisted(Context *cx, const char *path) {
    if (errno == ENOENT) {
        raise_error(cx, "PATH_NOT_FOUND", "There is no file or folder %s.", path);
    }
    raise_unreadable(cx, path);
}

static void close_folder(void *folder) { closedir(folder); }

StringList list_folder(Context *cx, const char *path) {
    Arena *while_open = arena_child(cx, cx->arena);
    DIR *folder = opendir(path);
    if (!folder) {
        raise_unlisted(cx, path);
    }
    arena_defer(cx, while_open, close_folder, folder);
    ARRAY(const char *) names = {};
    for (struct dirent *entry = nullptr; errno = 0, (entry = readdir(folder));) {
        if (!is_hidden(entry->d_name)) {
            PUSH(cx, names, string_copy(cx, entry->d_name));
        }
    }
    if (errno) {
        raise_unlisted(cx, path);
    }
    arena_free(while_open);
    if (names.count > 1) {
        qsort((void *)names.items, names.count, sizeof *names.items, string_order);
    }
    return (StringList){names.items, names.count};
}

static void add_path(Context *cx, Found *found, const char *path, size_t root_length, int level) {
    struct stat status;
    check_cancelled(cx);
    if (stat(path, &status) != 0) {
        raise_unlisted(cx, path);
    }
    if (S_ISREG(status.st_mode)) {
        PUSH(cx, *found, (ListedFile){path, root_length, stamp_of(&status)});
        return;
    }
    if (!S_ISDIR(status.st_mode)) {
        raise_bad_file(cx, path,
                       "a table is read more than once, so it can't be a pipe or a device");
    }
    if (level == MOST_FOLDER_LEVELS) {
        raise_bad_file(cx, path, "its folders are nested too deeply. Does a link form a loop?");
    }
    StringList names = list_folder(cx, path);
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < names.count; i++) {
        const char *below = string_format(cx, "%s%s%s", path, slash, names.items[i]);
        add_path(cx, found, below, root_length, level + 1);
    }
}

static void free_matches(void *matches) { globfree(matches); }

/* A folder that can't be listed may hold matches, so it must not just be passed over. */
static int stops_the_search(const char *, int cause) { return cause != ENOENT && cause != ENOTDIR; }

/* The folders that a pattern matches are partitions too, from its first wildcard on. */
static void add_matches(Context *cx, Found *found, const char *pattern) {
    size_t root_length = strcspn(pattern, "*?[{");
    while (root_length > 0 && pattern[root_length] != '/') {
        root_length--;
    }
    glob_t *matches = NEW(cx, glob_t);
    arena_defer(cx, cx->arena, free_matches, matches);
    errno = 0;
    int status = glob(pattern, GLOB_BRACE, stops_the_search, matches);
    if (status == GLOB_NOSPACE || status == GLOB_ABORTED) {
        raise_unreadable(cx, pattern);
    }
    if (status != 0) {
        raise_error(cx, "PATH_NOT_FOUND", "No file or folder matches %s.", pattern);
    }
    /* The choices within braces may overlap, and are listed one after the other. */
    char **paths = matches->gl_pathv;
    qsort((void *)paths, matches->gl_pathc, sizeof *paths, string_order);
    for (size_t i = 0; i < matches->gl_pathc; i++) {
        if (!is_hidden(basename(paths[i])) && (i == 0 || strcmp(paths[i - 1], paths[i]) != 0)) {
            add_path(cx, found, paths[i], root_length, 0);
        }
    }
}

static const Source *choose_source(Context *cx, const FileDefinition *definition, Found found) {
    if (definition->format) {
        const Source *source = source_named(definition->format);
        if (!source) {
            raise_error(cx, "DATA_SOURCE_NOT_FOUND", "The format `%s` is not csv or parquet.",
                        definition->format);
        }
        return source;
    }
    const Source *chosen = nullptr;
    for (size_t i = 0, stem = 0; i < found.count; i++) {
        const Source *source = source_of_path(found.items[i].path, &stem);
        if (source && chosen && source != chosen) {
            raise_bad_file(cx, definition->path,
                           "it holds both %s and %s files. Say which with USING", chosen->name,
                           source->name);
        }
        chosen = source ? source : chosen;
    }
    return chosen ? chosen : sources[0];
}

/* Beside files that bear the source's suffix, one with another suffix is no part of the table. */
static size_t drop_strangers(Found found, const Source *source) {
    size_t stem = 0;
    bool any_named = false;
    for (size_t i = 0; i < found.count && !any_named; i++) {
        any_named = source_of_path(found.items[i].path, &stem) == source;
    }
    size_t kept = 0;
    for (size_t i = 0; i < found.count; i++) {
        const char *path = found.items[i].path;
        if (!any_named || !strchr(basename(path), '.') || source_of_path(path, &stem) == source) {
            found.items[kept++] = found.items[i];
        }
    }
    return kept;
}

Listing list_files(Context *cx, const FileDefinition *definition) {
    const char *path = definition->path;
    Found found = {};
    struct stat status;
    if (strpbrk(path, "*?[{") && stat(path, &status) != 0) {
        add_matches(cx, &found, path);
    } else {
        add_path(cx, &found, path, strlen(path), 0);
    }
    const Source *source = choose_source(cx, definition, found);
    return (Listing){source, found.items,
                     found.count > 1 ? drop_strangers(found, source) : found.count};
}
