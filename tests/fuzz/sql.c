/* Fuzzes the SQL parser, and all phases after it. No input may name a file or one of planlab's own
 * settings, and a statement that runs for long is cancelled. */
#include "fuzz/fuzz.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static planlab_session *volatile session;

static void cancel(int) {
    if (session) {
        planlab_cancel(session);
    }
}

/* SIGALRM is libFuzzer's, which reports a statement that doesn't heed this. */
static void cancel_every_second(void) {
    timer_t timer = nullptr;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = cancel, .sa_flags = SA_RESTART}, nullptr);
    timer_create(CLOCK_PROCESS_CPUTIME_ID,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{.tv_sec = 1}, {.tv_sec = 1}}, nullptr);
}

static bool is_harmless(const uint8_t *data, size_t size) {
    static const char *const words[] = {"csv", "parquet", "location", "path", "planlab"};
    char *text = calloc(size + 1, 1);
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(data[i] ? data[i] : ' ');
    }
    bool harmless = true;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        harmless = harmless && !strcasestr(text, words[i]);
    }
    free(text);
    return harmless;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bool has_timer;
    if (!has_timer) {
        has_timer = true;
        cancel_every_second();
    }
    if (!is_harmless(data, size)) {
        return 0;
    }
    planlab_session *opened = session = fuzz_session();
    fuzz_statement(opened, "CREATE TABLE t AS VALUES (1, 'a', 2.5), (NULL, 'bc', 0) AS t(a, b, c)");
    planlab_script *script = planlab_script_open(opened);
    planlab_script_add(script, (const char *)data, size);
    planlab_script_add(script, "", 0);
    for (planlab_statement statement; planlab_script_next(script, &statement);) {
        fuzz_statement(opened, statement.text);
    }
    planlab_script_close(script);
    session = nullptr;
    planlab_close(opened);
    return 0;
}
