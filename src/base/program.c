/* Running another program. Its three streams are files in memory, so no pipe can fill or break. */
#include "base/system.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STREAMS = 3 };

[[noreturn]] static void fail(Context *cx, const char *program, int cause) {
    errno = cause;
    raise_error(cx, class_of_errno("FAILED_RUN_PROGRAM"), "Can't run %s: %s.", program,
                strerror(cause));
}

static char *const *environment_with(Context *cx, const char *scratch) {
    ARRAY(char *) variables = {};
    PUSH(cx, variables, string_format(cx, "TMPDIR=%s", scratch));
    for (char **variable = environ; variable && *variable; variable++) {
        if (strncmp(*variable, "TMPDIR=", strlen("TMPDIR=")) != 0) {
            PUSH(cx, variables, *variable);
        }
    }
    PUSH(cx, variables, nullptr);
    return variables.items;
}

/* With an environment of its own, it gets a process group of its own too. */
static int start(pid_t *child, const char *const *arguments, int *const streams[STREAMS],
                 char *const *environment) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause) {
        return cause;
    }
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | (environment ? POSIX_SPAWN_SETPGROUP : 0));
    for (int i = 0; i < STREAMS && !cause; i++) {
        cause = posix_spawn_file_actions_adddup2(&actions, *streams[i], i);
    }
    if (!cause) {
        cause = posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments,
                             environment ? environment : environ);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* `stop` may be NULL. Once it is set, the child's process group is killed. */
static int wait_for(pid_t child, const atomic_bool *stop) {
    int status = 0;
    for (pid_t ended = 0; ended == 0 || (ended < 0 && errno == EINTR);) {
        if (stop && *stop) {
            kill(-child, SIGKILL);
            stop = nullptr;
        } else if (stop) {
            nanosleep(&(struct timespec){.tv_nsec = 500L * 1000}, nullptr);
        }
        ended = waitpid(child, &status, stop ? WNOHANG : 0);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

ProgramResult program_run(Context *cx, const char *const *arguments, const char *input,
                          size_t input_size) {
    return program_run_apart(cx, arguments, input, input_size, nullptr);
}

ProgramResult program_run_apart(Context *cx, const char *const *arguments, const char *input,
                                size_t input_size, const char *scratch) {
    ProgramResult result = {.status = -1, .output = text_make(cx), .errors = text_make(cx)};
    int *streams[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        streams[i] = descriptor_own(cx, cx->arena);
        *streams[i] = memfd_create("planlab", MFD_CLOEXEC);
        if (*streams[i] < 0) {
            fail(cx, arguments[0], errno);
        }
    }
    if (!descriptor_write_all(*streams[0], input, input_size) ||
        lseek(*streams[0], 0, SEEK_SET) != 0) {
        fail(cx, arguments[0], errno);
    }

    pid_t child = 0;
    int cause =
        start(&child, arguments, streams, scratch ? environment_with(cx, scratch) : nullptr);
    if (cause && cause != ENOENT) {
        fail(cx, arguments[0], cause);
    }
    result.found = !cause;
    if (result.found) {
        result.status = wait_for(child, scratch ? cx->cancelled : nullptr);
    }

    for (int i = 1; i < STREAMS; i++) {
        if (lseek(*streams[i], 0, SEEK_SET) != 0 ||
            !descriptor_read_all(*streams[i], i == 1 ? &result.output : &result.errors)) {
            fail(cx, arguments[0], errno);
        }
    }
    for (int i = 0; i < STREAMS; i++) {
        descriptor_close(streams[i]);
    }
    return result;
}
