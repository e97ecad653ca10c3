/* Ctrl-C and its kin. Dying at once would leave drafts of files and scratch folders behind, so the
 * session's call is cancelled first, and the signal then ends the program as it would have. */
#include "cli/cli.h"

#include <signal.h>
#include <unistd.h>

enum { GRACE_SECONDS = 1 }; /* for a program that waits for input, or can't write */

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

/* A signal handler has no argument to find them by. */
static planlab_session *_Atomic guarded;
static _Atomic int caught;

static void die(int) {
    signal(caught, SIG_DFL);
    raise(caught);
}

static void cancel_only(int) {
    planlab_session *session = guarded;
    if (session) {
        planlab_cancel(session);
    }
}

static void cancel_and_end(int number) {
    bool is_first = !caught;
    caught = number;
    cancel_only(number);
    if (is_first) {
        signal(SIGALRM, die);
        alarm(GRACE_SECONDS);
    }
}

/* One that was ignored from the start, as under nohup, stays so. */
static void handle_all(void (*handler)(int)) {
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction earlier;
        if (sigaction(signals[i], nullptr, &earlier) == 0 && earlier.sa_handler != SIG_IGN) {
            sigaction(signals[i], &(struct sigaction){.sa_handler = handler}, nullptr);
        }
    }
}

void interrupts_begin(planlab_session *session) {
    guarded = session;
    handle_all(cancel_and_end);
}

void interrupts_only_cancel(void) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = cancel_only}, nullptr);
}

bool is_interrupted(void) { return caught; }

void interrupts_end(void) {
    handle_all(SIG_DFL);
    guarded = nullptr;
    if (caught) {
        die(0);
    }
}
