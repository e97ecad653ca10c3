/* A thread that redraws one line while a statement runs, until its first output. */
#include "cli/cli.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 5, QUIET_TICKS = 3, BAR_WIDTH = 24 };

typedef struct Ticker {
    Cli *cli;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool is_stopped, is_drawn;
} Ticker;

static void draw(Ticker *ticker, int ticks) {
    double share = planlab_progress(ticker->cli->session);
    fprintf(stderr, "\r\033[K%5.1f s", (double)ticks / TICKS_A_SECOND);
    if (share >= 0) {
        int filled = (int)(share * BAR_WIDTH);
        fprintf(stderr, "  [%.*s%*s] %3.0f%% scanned", filled, "########################",
                BAR_WIDTH - filled, "", 100 * share);
    }
    ticker->is_drawn = true;
}

static void *tick(void *argument) {
    Ticker *ticker = argument;
    struct timespec next;
    clock_gettime(CLOCK_REALTIME, &next);
    pthread_mutex_lock(&ticker->lock);
    for (int ticks = 1; !ticker->is_stopped; ticks++) {
        const long second = 1000000000;
        next.tv_nsec += second / TICKS_A_SECOND;
        next.tv_sec += next.tv_nsec / second;
        next.tv_nsec %= second;
        pthread_cond_timedwait(&ticker->stopped, &ticker->lock, &next);
        if (!ticker->is_stopped && ticks >= QUIET_TICKS) {
            draw(ticker, ticks);
        }
    }
    pthread_mutex_unlock(&ticker->lock);
    return nullptr;
}

static void stop(Ticker *ticker) {
    pthread_mutex_lock(&ticker->lock);
    fputs(ticker->is_drawn ? "\r\033[K" : "", stderr);
    ticker->is_drawn = false;
    ticker->is_stopped = true;
    pthread_cond_signal(&ticker->stopped);
    pthread_mutex_unlock(&ticker->lock);
}

static bool write_after_stopping(void *state, const char *bytes, size_t size) {
    Ticker *ticker = state;
    stop(ticker);
    return ticker->cli->output.write(ticker->cli->output.state, bytes, size);
}

bool run_with_progress(Cli *cli, planlab_frame *frame) {
    Ticker ticker = {cli, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false, false};
    pthread_t thread;
    if (!isatty(STDERR_FILENO) || pthread_create(&thread, nullptr, tick, &ticker) != 0) {
        return planlab_run(frame, &cli->output);
    }
    planlab_output output = cli->output;
    output.write = write_after_stopping;
    output.state = &ticker;
    bool succeeded = planlab_run(frame, isatty(STDOUT_FILENO) ? &output : &cli->output);
    stop(&ticker);
    pthread_join(thread, nullptr);
    return succeeded;
}
