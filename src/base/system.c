/* Files, folders and the clock. */
#include "base/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024 };

const char *class_of_errno(const char *otherwise) {
    return errno == ENOMEM ? "OUT_OF_MEMORY" : otherwise;
}

static void close_descriptor(void *resource) {
    int *descriptor = resource;
    if (*descriptor >= 0) {
        close(*descriptor);
    }
    *descriptor = -1;
}

int *descriptor_own(Context *cx, Arena *arena) {
    int *descriptor = arena_allocate(cx, arena, sizeof *descriptor);
    *descriptor = -1;
    arena_defer(cx, arena, close_descriptor, descriptor);
    return descriptor;
}

void descriptor_close(int *descriptor) { close_descriptor(descriptor); }

bool descriptor_read_all(int descriptor, Text *text) {
    for (;;) {
        ssize_t size = read(descriptor, text_reserve(text, READ_SIZE), READ_SIZE);
        if (size == 0 || (size < 0 && errno != EINTR)) {
            int cause = errno;
            text_string(text);
            errno = cause;
            return size == 0;
        }
        text->length += (size_t)MAX(size, 0);
    }
}

bool descriptor_write_all(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, bytes + done, size - done);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        done += (size_t)MAX(written, 0);
    }
    return true;
}

Text file_read(Context *cx, const char *path) {
    Text text = text_make(cx);
    int *descriptor = descriptor_own(cx, cx->arena);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0 || !descriptor_read_all(*descriptor, &text)) {
        raise_error(cx, class_of_errno(errno == ENOENT ? "PATH_NOT_FOUND" : "FAILED_READ_FILE"),
                    "Can't read %s: %s.", path, strerror(errno));
    }
    descriptor_close(descriptor);
    return text;
}

static bool write_file(const char *path, int flags, const char *bytes, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (descriptor < 0) {
        return false;
    }
    bool written = descriptor_write_all(descriptor, bytes, size);
    int cause = errno;
    bool closed = close(descriptor) == 0;
    errno = written ? errno : cause;
    return written && closed;
}

void file_replace(Context *cx, const char *path, const char *bytes, size_t size) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) { /* a device or a pipe is written, never replaced */
        if (!write_file(path, 0, bytes, size)) {
            raise_error(cx, "FAILED_WRITE_FILE", "Can't write %s: %s.", path, strerror(errno));
        }
        return;
    }
    char resolved[PATH_MAX];
    const char *target = exists && realpath(path, resolved) ? resolved : path;
    const char *draft =
        string_format(cx, "%s.%d-%lld.tmp", target, (int)gettid(), (long long)clock_nanoseconds());
    if (!write_file(draft, O_CREAT | O_EXCL, bytes, size) ||
        (exists && chmod(draft, status.st_mode & 0777) != 0) || rename(draft, target) != 0) {
        int cause = errno;
        unlink(draft);
        raise_error(cx, "FAILED_WRITE_FILE", "Can't write %s: %s.", path, strerror(cause));
    }
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void *path) { folder_remove(path); }

const char *folder_create_scratch(Context *cx, const char *start, const char *error_class) {
    char *path = string_format(cx, "%sXXXXXX", start);
    if (!mkdtemp(path)) {
        raise_error(cx, error_class, "Can't create %s: %s.", path, strerror(errno));
    }
    arena_defer(cx, cx->arena, remove_scratch, path);
    return path;
}

const char *temporary_root(void) {
    const char *root = secure_getenv("TMPDIR");
    return root && root[0] ? root : "/tmp";
}

void folder_create(Context *cx, const char *path, unsigned mode) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return;
    }
    const char *parent = dirname(string_copy(cx, path));
    if (strcmp(parent, path) != 0) {
        folder_create(cx, parent, mode);
    }
    int cause = mkdir(path, mode) == 0 ? 0 : errno;
    if (cause && !(stat(path, &status) == 0 && S_ISDIR(status.st_mode))) {
        raise_error(cx, "FAILED_WRITE_FILE", "Can't create the folder %s: %s.", path,
                    strerror(cause));
    }
}

char *own_library_path(Context *cx) {
    static const char anchor = 0;
    Dl_info loaded;
    char resolved[PATH_MAX];
    errno = 0;
    if (!dladdr(&anchor, &loaded) || !realpath(loaded.dli_fname, resolved)) {
        raise_error(cx, class_of_errno("INTERNAL_ERROR"), "Can't tell where planlab is installed.");
    }
    return string_copy(cx, resolved);
}

const char *installed_path(Context *cx, const char *relative) {
    return string_format(cx, "%s/%s", dirname(dirname(own_library_path(cx))), relative);
}

int64_t clock_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
