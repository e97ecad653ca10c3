/* What every source needs: its options, and reads that notice a file changing under them. */
#include "base/system.h"
#include "storage/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char *option_get(Options options, const char *key) {
    for (size_t i = options.count; i-- > 0;) {
        if (names_equal(options.keys[i], key)) {
            return options.values[i];
        }
    }
    return nullptr;
}

bool option_flag(Context *cx, Options options, const char *key, bool otherwise) {
    const char *value = option_get(options, key);
    if (value && !names_equal(value, "true") && !names_equal(value, "false")) {
        raise_error(cx, "INVALID_OPTIONS", "The option %s is true or false, not '%s'.", key, value);
    }
    return value ? names_equal(value, "true") : otherwise;
}

void raise_bad_file(Context *cx, const char *path, const char *format, ...) {
    char cause[sizeof cx->error.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    size_t length = strlen(cause);
    bool ends_sentence = length > 0 && strchr(".?", cause[length - 1]);
    raise_error(cx, "FAILED_READ_FILE", "Can't read %s: %s%s", path, cause,
                ends_sentence ? "" : ".");
}

void raise_unreadable(Context *cx, const char *path) {
    raise_error(cx, class_of_errno("FAILED_READ_FILE"), "Can't read %s: %s.", path,
                strerror(errno));
}

void raise_file_changed(Context *cx, const char *path) {
    raise_bad_file(cx, path, "it changed while it was being read. Run the statement again");
}

static int64_t nanoseconds_of(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

Stamp stamp_of(const struct stat *status) {
    return (Stamp){status->st_size, nanoseconds_of(status->st_mtim),
                   nanoseconds_of(status->st_ctim), status->st_ino};
}

static void check_unchanged(Context *cx, const OpenFile *file) {
    struct stat status;
    if (fstat(file->descriptor, &status) != 0) {
        raise_unreadable(cx, file->path);
    }
    Stamp stamp = stamp_of(&status);
    if (memcmp(&stamp, file->stamp, sizeof stamp) != 0) {
        raise_file_changed(cx, file->path);
    }
}

/* The clock of file times moves every few milliseconds, and a second write within one tick leaves
 * the stamp as it is. So a file is read only after the tick in which it last changed. */
static void wait_for_next_tick(const Stamp *stamp) {
    enum { MOST_NAPS = 60 }; /* a tick lasts at most 10 ms */
    struct timespec now;
    for (int naps = 0; naps < MOST_NAPS && clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 &&
                       nanoseconds_of(now) == stamp->changed;
         naps++) {
        nanosleep(&(struct timespec){.tv_nsec = 200L * 1000}, nullptr);
    }
}

OpenFile file_open(Context *cx, const DataFile *file) {
    int *descriptor = descriptor_own(cx, cx->arena);
    *descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*descriptor < 0) {
        raise_unreadable(cx, file->path);
    }
    OpenFile opened = {file->path, *descriptor, file->stamp.size, &file->stamp};
    wait_for_next_tick(opened.stamp);
    check_unchanged(cx, &opened);
    return opened;
}

void file_read_at(Context *cx, const OpenFile *file, int64_t offset, size_t size, void *into) {
    if (offset < 0 || offset > file->size || size > (uint64_t)(file->size - offset)) {
        raise_bad_file(cx, file->path,
                       "it refers to bytes past its end, so it is cut short or corrupt");
    }
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(file->descriptor, (char *)into + done, size - done, offset + (off_t)done);
        if (got == 0) {
            raise_file_changed(cx, file->path);
        }
        if (got < 0 && errno != EINTR) {
            raise_unreadable(cx, file->path);
        }
        done += (size_t)MAX(got, 0);
    }
    if (file->stamp) {
        check_unchanged(cx, file);
    }
}
