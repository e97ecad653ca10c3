/* Compiles C into a shared library, keeps that in the user's cache, and loads it. */
#include "base/compile.h"

#include "base/system.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum { KEPT_SECONDS = 30 * 24 * 3600 };

static void close_library(void *handle) { dlclose(handle); }

Library *library_open(Context *cx, Arena *owner, const char *path) {
    const char *exact = strchr(path, '/') ? path : string_format(cx, "./%s", path);
    void *handle = dlopen(exact, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        raise_error(cx, "CANNOT_LOAD_LIBRARY", "Can't load a library: %s", dlerror());
    }
    arena_defer(cx, owner, close_library, handle);
    return handle;
}

void *library_symbol(Library *library, const char *name) { return dlsym(library, name); }

const char *library_path(Library *library) {
    struct link_map *map = nullptr;
    return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

/* The cache holds code that we run, so a folder that another user can write to is not used. */
static const char *cache_folder(Context *cx) {
    const char *base = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    if (!base || base[0] != '/') {
        base = home && home[0] == '/' ? string_format(cx, "%s/.cache", home) : nullptr;
    }
    if (!base) {
        return nullptr;
    }
    const char *folder = string_format(cx, "%s/planlab", base);
    mkdir(base, 0700);
    mkdir(folder, 0700);
    struct stat status;
    bool is_private = stat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
                      status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
    return is_private && access(folder, W_OK) == 0 ? folder : nullptr;
}

static bool is_ours(const char *name) {
    return strspn(name, "0123456789abcdef") == 32 && strncmp(name + 32, ".so", 3) == 0;
}

static void close_folder(void *entries) { closedir(entries); }

/* Among them are the working folders of processes that were killed. */
static void remove_old_entries(Context *cx, const char *folder) {
    DIR *entries = opendir(folder);
    if (!entries) {
        return;
    }
    arena_defer(cx, cx->arena, close_folder, entries);
    time_t oldest = time(nullptr) - KEPT_SECONDS;
    for (struct dirent *entry; (entry = readdir(entries));) {
        struct stat status;
        if (is_ours(entry->d_name) &&
            fstatat(dirfd(entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_mtime < oldest && unlinkat(dirfd(entries), entry->d_name, 0) != 0 &&
            S_ISDIR(status.st_mode)) {
            folder_remove(string_format(cx, "%s/%s", folder, entry->d_name));
        }
    }
}

static const char *working_folder(Context *cx, const char *start) {
    return folder_create_scratch(cx, start, "COMPILATION_FAILED");
}

static const char *temporary_folder(Context *cx) {
    return working_folder(cx, string_format(cx, "%s/planlab-", temporary_root()));
}

/* An entry ends in a hash of the rest, since loading a damaged library can crash the process. */
static bool is_intact(Context *cx, const char *path) {
    if (access(path, R_OK) != 0) {
        return false;
    }
    Text entry = file_read(cx, path);
    XXH64_hash_t hash = 0;
    if (entry.length < sizeof hash) {
        return false;
    }
    hash = XXH3_64bits(entry.data, entry.length - sizeof hash);
    return memcmp(entry.data + entry.length - sizeof hash, &hash, sizeof hash) == 0;
}

typedef ARRAY(const char *) Command;

/* Two processes that build the same entry each rename a whole file into place. */
static void build_entry(Context *cx, Compilation compilation, Command command, const char *path) {
    const char *scratch = working_folder(cx, string_format(cx, "%s.", path));
    const char *built = string_format(cx, "%s/library.so", scratch);
    PUSH(cx, command, "-o");
    PUSH(cx, command, built);
    PUSH(cx, command, nullptr);

    ProgramResult result = program_run_apart(cx, command.items, compilation.source,
                                             strlen(compilation.source), scratch);
    check_cancelled(cx);
    if (!result.found) {
        raise_error(cx, "COMPILER_NOT_FOUND",
                    "Loading %s takes a C compiler, and there is no program '%s'. Install GCC 16 "
                    "or later, or name yours in PLANLAB_CC.",
                    compilation.name, command.items[0]);
    }
    if (result.status != 0) {
        raise_error(cx, "COMPILATION_FAILED", "'%s' failed on %s:\n%s", command.items[0],
                    compilation.name, text_string(&result.errors));
    }
    Text entry = file_read(cx, built);
    XXH64_hash_t hash = XXH3_64bits(entry.data, entry.length);
    text_add_bytes(&entry, (const char *)&hash, sizeof hash);
    file_replace(cx, path, entry.data, entry.length);
}

/* New code is linked against `library`, so it finds our names even if we were loaded privately. */
static Command command_for(Context *cx, Compilation compilation, const char *library) {
    const char *compiler = secure_getenv("PLANLAB_CC");
    const char *const start[] = {compiler && compiler[0] ? compiler : "cc",
                                 "-std=gnu23",
                                 "-D_GNU_SOURCE",
                                 "-shared",
                                 "-fPIC",
                                 "-pipe",
                                 "-fno-strict-aliasing",
                                 "-Wl,-Bsymbolic",
                                 "-I",
                                 installed_path(cx, "include"),
                                 "-I",
                                 installed_path(cx, "include/planlab"),
                                 "-x",
                                 "c",
                                 "-",
                                 "-x",
                                 "none",
                                 library};
    Command command = {};
    for (size_t i = 0; i < COUNT_OF(start); i++) {
        PUSH(cx, command, start[i]);
    }
    for (size_t i = 0; i < compilation.flags.count; i++) {
        PUSH(cx, command, compilation.flags.items[i]);
    }
    return command;
}

/* Machines can share a home folder, and code for one processor can crash another. */
static void add_processor(Text *key) {
    text_format(key, "%lx %lx ", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
#if defined(__x86_64__)
    static const unsigned feature_leaves[][2] = {{1, 0}, {7, 0}, {7, 1}, {0x80000001, 0}};
    for (size_t i = 0; i < COUNT_OF(feature_leaves); i++) {
        unsigned words[4] = {};
        __get_cpuid_count(feature_leaves[i][0], feature_leaves[i][1], &words[0], &words[1],
                          &words[2], &words[3]);
        words[1] = feature_leaves[i][0] == 1 ? 0 : words[1]; /* it numbers the core that asks */
        text_add_bytes(key, (const char *)words, sizeof words);
    }
#endif
}

static const char *entry_name(Context *cx, const char *source, Command command,
                              const char *library) {
    struct stat build = {};
    stat(library, &build);
    Text key = text_make(cx);
    text_format(&key, "%jd %jd.%ld ", (intmax_t)build.st_size, (intmax_t)build.st_mtim.tv_sec,
                build.st_mtim.tv_nsec);
    for (size_t i = 0; i < command.count; i++) {
        text_add_bytes(&key, command.items[i], strlen(command.items[i]) + 1);
        if (strcmp(command.items[i], "-march=native") == 0) {
            add_processor(&key);
        }
    }
    text_add(&key, source);
    XXH128_hash_t hash = XXH3_128bits(key.data, key.length);
    return string_format(cx, "%016" PRIx64 "%016" PRIx64 ".so", hash.high64, hash.low64);
}

static Library *find_library(Context *cx, Arena *owner, Compilation compilation, bool builds) {
    const char *library = own_library_path(cx);
    Command command = command_for(cx, compilation, library);
    const char *folder = cache_folder(cx);
    if (!folder && !builds) {
        return nullptr;
    }
    Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
    folder = folder ? folder : temporary_folder(cx);
    const char *path =
        string_format(cx, "%s/%s", folder, entry_name(cx, compilation.source, command, library));

    utimensat(AT_FDCWD, path, nullptr, 0); /* an entry in use is never old enough to be removed */
    bool is_there = is_intact(cx, path);
    if (!is_there && builds) {
        remove_old_entries(cx, folder);
        build_entry(cx, compilation, command, path);
    }
    Library *loaded = is_there || builds ? library_open(cx, owner, path) : nullptr;
    arena_free(cx->arena);
    cx->arena = outer;
    return loaded;
}

Library *library_compile(Context *cx, Arena *owner, Compilation compilation) {
    return find_library(cx, owner, compilation, true);
}

Library *library_cached(Context *cx, Arena *owner, Compilation compilation) {
    return find_library(cx, owner, compilation, false);
}
