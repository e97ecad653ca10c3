/* `--watch`. Looking a few times a second also sees an editor that saves by renaming. */
#include "cli/cli.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 100000 };

typedef struct Versions {
    int files;
    uint64_t sum; /* it changes when one of them does */
} Versions;

static void add_version(Versions *versions, const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        versions->files++;
        versions->sum = versions->sum * 1000003 + (uint64_t)status.st_mtim.tv_sec * 1000000000 +
                        (uint64_t)status.st_mtim.tv_nsec + status.st_ino + (uint64_t)status.st_size;
    }
}

static Versions versions_of(const Cli *cli) {
    Versions versions = {};
    for (int i = 0; i < cli->argument_count; i++) {
        const char *name = cli->arguments[i].option->name;
        if (strstr(name, "rules") || strstr(name, "plugin")) {
            add_version(&versions, cli->arguments[i].value);
        }
    }
    for (int i = 0; i < cli->operand_count; i++) {
        add_version(&versions, cli->operands[i]);
    }
    return versions;
}

/* A change counts once the files have stayed the same for a moment, so that a save is complete. */
static Versions wait_for_change(const Cli *cli, Versions shown) {
    for (Versions last = shown;;) {
        usleep(PAUSE_MICROSECONDS);
        Versions now = versions_of(cli);
        if (now.sum != shown.sum && now.sum == last.sum) {
            return now;
        }
        last = now;
    }
}

int cli_watch(Cli *cli, int (*run)(Cli *cli)) {
    Versions versions = versions_of(cli);
    if (!versions.files) {
        return usage_error(cli, "--watch needs a file to watch: give --rules, or a .sql file.");
    }
    for (;; versions = wait_for_change(cli, versions)) {
        if (isatty(STDOUT_FILENO)) {
            fputs("\033[H\033[2J", stdout);
            fflush(stdout);
        }
        int status = run(cli);
        if (status == EXIT_USAGE || fflush(stdout) != 0 || ferror(stdout)) {
            return status ? status : EXIT_FAILED;
        }
        fputs("Waiting for a file to be saved; Ctrl-C ends this.\n", stderr);
    }
}
