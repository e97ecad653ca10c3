/* Raw input on the alternate screen. A signal may reach any of the library's threads, so handlers
 * wake the reader through a pipe. */
#include "cli/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

static const int signals[] = {SIGINT,  SIGWINCH, SIGTSTP, SIGCONT, SIGTERM, SIGHUP, SIGQUIT,
                              SIGABRT, SIGSEGV,  SIGBUS,  SIGFPE,  SIGILL,  SIGPIPE};
enum { SIGNAL_COUNT = sizeof signals / sizeof *signals, SEQUENCE_MILLISECONDS = 50 };

/* A signal handler has no argument to find it by. */
static struct {
    planlab_session *session;
    struct termios cooked, raw;
    struct sigaction earlier[SIGNAL_COUNT];
    int wakeups[2];
    locale_t utf8;
} terminal;

static void send(const char *bytes) {
    ssize_t ignored = write(STDOUT_FILENO, bytes, strlen(bytes));
    (void)ignored;
}

/* The alternate screen, with no cursor and no wrapping. */
static void take_over(void) {
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.raw);
    send("\033[?1049h\033[?25l\033[?7l");
}

static void give_back(void) {
    send("\033[0m\033[?7h\033[?25h\033[?1049l");
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.cooked);
}

static void handle(int number) {
    int cause = errno;
    if (number == SIGINT) {
        planlab_cancel(terminal.session);
    } else if (number == SIGCONT) {
        take_over();
    } else if (number == SIGTSTP) {
        give_back();
        raise(SIGSTOP);
    } else if (number != SIGWINCH) {
        give_back();
        signal(number, SIG_DFL);
        raise(number);
    }
    ssize_t ignored = write(terminal.wakeups[1], &(char){(char)number}, 1);
    (void)ignored;
    errno = cause;
}

bool terminal_is_usable(void) {
    const char *kind = getenv("TERM");
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && kind && strcmp(kind, "dumb") != 0;
}

bool terminal_open(planlab_session *session) {
    if (tcgetattr(STDIN_FILENO, &terminal.cooked) != 0 ||
        pipe2(terminal.wakeups, O_CLOEXEC | O_NONBLOCK) != 0) {
        return false;
    }
    terminal.session = session;
    terminal.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    terminal.raw = terminal.cooked;
    terminal.raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    terminal.raw.c_cc[VMIN] = 1;
    terminal.raw.c_cc[VTIME] = 0;
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESTART},
                  &terminal.earlier[i]);
    }
    fflush(stdout);
    take_over();
    return true;
}

void terminal_close(void) {
    fflush(stdout);
    give_back();
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], &terminal.earlier[i], nullptr);
    }
    close(terminal.wakeups[0]);
    close(terminal.wakeups[1]);
    if (terminal.utf8) {
        freelocale(terminal.utf8);
    }
}

/* ---- Keys ---- */

/* Returns whether a Ctrl-C was among them. */
static bool take_wakeups(void) {
    bool is_interrupted = false;
    for (char number = 0; read(terminal.wakeups[0], &number, 1) == 1;) {
        is_interrupted |= number == SIGINT;
    }
    return is_interrupted;
}

void terminal_drop_interrupts(void) { take_wakeups(); }

/* 0 if none comes soon. */
static char next_byte(void) {
    char byte = 0;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    bool has_one = poll(&input, 1, SEQUENCE_MILLISECONDS) == 1 && read(STDIN_FILENO, &byte, 1) == 1;
    return has_one ? byte : (char)0;
}

static int read_sequence(void) {
    static const struct {
        const char *tail;
        int key;
    } keys[] = {{"A", KEY_UP},        {"B", KEY_DOWN},  {"C", KEY_RIGHT},    {"D", KEY_LEFT},
                {"H", KEY_HOME},      {"1~", KEY_HOME}, {"7~", KEY_HOME},    {"F", KEY_END},
                {"4~", KEY_END},      {"8~", KEY_END},  {"Z", KEY_BACK_TAB}, {"5~", KEY_PAGE_UP},
                {"6~", KEY_PAGE_DOWN}};
    char opener = next_byte();
    if (opener != '[' && opener != 'O') {
        return KEY_ESCAPE;
    }
    char tail[16] = "";
    for (size_t length = 0; length + 1 < sizeof tail; length++) {
        tail[length] = next_byte();
        if (tail[length] < ' ' || tail[length] >= '@') {
            break;
        }
    }
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (strcmp(tail, keys[i].tail) == 0) {
            return keys[i].key;
        }
    }
    return KEY_REDRAW;
}

int terminal_key(void) {
    fflush(stdout);
    struct pollfd sources[] = {{terminal.wakeups[0], POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    if (poll(sources, 2, -1) < 0 || sources[0].revents) {
        return take_wakeups() ? KEY_QUIT : KEY_REDRAW;
    }
    unsigned char byte = 0;
    if (read(STDIN_FILENO, &byte, 1) != 1 || byte == terminal.cooked.c_cc[VEOF]) {
        return KEY_QUIT;
    }
    return byte == KEY_ESCAPE ? read_sequence()
           : byte == '\b'     ? KEY_BACKSPACE
           : byte == '\r'     ? '\n'
                              : byte;
}

/* ---- The screen ---- */

TerminalSize terminal_size(void) {
    struct winsize size = {};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (TerminalSize){size.ws_row ? size.ws_row : 24, size.ws_col ? size.ws_col : 80};
}

void terminal_put_line(size_t row, const char *line, size_t skipped, bool is_reversed) {
    const char *look = is_reversed ? "\033[7m" : "";
    size_t end = skipped + terminal_size().columns;
    size_t column = 0;
    locale_t own = uselocale(terminal.utf8);
    printf("\033[%zuH\033[2K%s", row + 1, look);
    while (*line && *line != '\n') {
        wchar_t character = 0;
        size_t size = mbrtowc(&character, line, strnlen(line, 4), &(mbstate_t){});
        size = *line == '\033' ? strcspn(line, "m") + 1 : size > 4 ? 1 : size;
        size_t width = *line == '\033'          ? 0
                       : wcwidth(character) < 0 ? 1
                                                : (size_t)wcwidth(character);
        if (*line == '\033' || (column >= skipped && column + width <= end)) {
            printf("%.*s%s", (int)size, line, *line == '\033' ? look : "");
        } else if (column < skipped && column + width > skipped) {
            putchar(' '); /* half of a wide character */
        }
        column += width;
        line += size;
    }
    printf("%*s\033[0m", is_reversed && column < end ? (int)(end - column) : 0, "");
    uselocale(own);
}
