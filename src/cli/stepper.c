/* The stepper on a terminal. Its screen is a heading, one pane that scrolls, and a line of keys. */
#include "cli/cli.h"
#include "cli/terminal.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { HEADING_ROWS = 3, MOST_ROWS = 200, SIDEWAYS = 16 };

typedef enum Pane { PANE_CHANGE, PANE_SOURCE, PANE_PLAN, PANE_ROWS, PANE_LIST, PANE_HELP } Pane;

typedef struct Stepper {
    const Cli *cli;
    planlab_walk *walk;
    const planlab_step *steps;
    size_t count, at;

    Pane pane;
    planlab_view side; /* of the plan and its rows */
    char *text;        /* of the pane; NULL when it is due */
    size_t line_count, width;
    size_t top, left; /* how far it has scrolled */
    size_t cursor;    /* the chosen line of the plan */
    bool seeks_change;

    char sought[64];
    const char *notice; /* in place of the keys, until the next one */
} Stepper;

static const char help[] =
    "→  space       the next step            ←  backspace   the one before\n"
    "tab  ]         the end of the phase     shift-tab  [   its start\n"
    "home  g        the parsed plan          end  G         the last step\n"
    "/              run to a rule, a batch or a step's number\n"
    "n  N           run to it again, forward or back\n"
    "\n"
    "d              what the step changed, and why\n"
    "s              the rule's source and bindings\n"
    "l              the list of steps\n"
    "p              the whole plan, where ↑ ↓ choose an operator\n"
    "enter  r       the rows that this operator yields; Ctrl-C gives up on them\n"
    "b              the plan or rows before the step, or after it again\n"
    "\n"
    "↑ ↓  j k       scroll, also with page up and page down\n"
    "q              leave\n";

static const char *const keys_of_pane[] = {
    [PANE_CHANGE] = "←→ step  tab phase  / rule  s source  p plan  r rows  l list  ? help  q quit",
    [PANE_SOURCE] = "←→ step  ↑↓ scroll  d diff  p plan  ? help  q quit",
    [PANE_PLAN] = "←→ step  ↑↓ operator  enter rows  b before/after  d diff  ? help  q quit",
    [PANE_ROWS] = "↑↓←→ scroll  b before/after  p plan  d diff  ? help  q quit",
    [PANE_LIST] = "↑↓ step  enter diff  tab phase  / rule  ? help  q quit",
    [PANE_HELP] = "d back  q quit",
};

/* ---- The pane ---- */

static size_t pane_height(void) {
    size_t rows = terminal_size().rows;
    return rows > HEADING_ROWS + 1 ? rows - HEADING_ROWS - 1 : 1;
}

static void write_list(const Stepper *stepper, FILE *stream) {
    for (const planlab_step *step = stepper->steps; step < stepper->steps + stepper->count;
         step++) {
        if (step->batch) {
            fprintf(stream, "%5zu  %-40s %s\n", step->number, step->title, step->batch);
        } else {
            fprintf(stream, "== %s ==\n", step->title);
        }
    }
}

static bool write_rows(Stepper *stepper, const planlab_output *output) {
    terminal_put_line(terminal_size().rows - 1, "Running. Ctrl-C gives up.", 0, true);
    fflush(stdout);
    bool succeeded = planlab_walk_rows(stepper->walk, stepper->at, stepper->side, stepper->cursor,
                                       MOST_ROWS, output);
    terminal_drop_interrupts();
    return succeeded;
}

static void write_pane(Stepper *stepper, Pane pane, FILE *stream) {
    planlab_output output = {write_to_stream, stream, PLANLAB_TABLE, stepper->cli->output.color};
    planlab_view view = pane == PANE_CHANGE   ? PLANLAB_CHANGE
                        : pane == PANE_SOURCE ? PLANLAB_SOURCE
                                              : stepper->side;
    if (pane == PANE_HELP) {
        fputs(help, stream);
    } else if (pane == PANE_LIST) {
        write_list(stepper, stream);
    } else if (pane == PANE_ROWS ? !write_rows(stepper, &output)
                                 : !planlab_walk_show(stepper->walk, stepper->at, view,
                                                      stepper->width, &output)) {
        planlab_write_error(stepper->cli->session, nullptr, nullptr, &output);
    }
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

static const char *line_at(const char *line, size_t number) {
    for (; number > 0 && *line; number--) {
        line = next_line(line);
    }
    return line;
}

/* With no memory for it, the pane stays empty. */
static char *pane_text(Stepper *stepper, Pane pane) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream) {
        write_pane(stepper, pane, stream);
        fclose(stream);
    }
    return text;
}

/* Puts the cursor on the first operator that the step changes, or else on the root. */
static void seek_change(Stepper *stepper) {
    char *plan = pane_text(stepper, PANE_PLAN);
    stepper->cursor = 0;
    size_t number = 0;
    for (const char *line = plan; line && *line; line = next_line(line), number++) {
        if (*line != ' ') {
            stepper->cursor = number;
            break;
        }
    }
    free(plan);
    stepper->seeks_change = false;
}

static void fill_pane(Stepper *stepper) {
    size_t width = terminal_size().columns;
    if (stepper->text && (width == stepper->width || stepper->pane == PANE_ROWS)) {
        return;
    }
    stepper->width = width;
    if (stepper->seeks_change && (stepper->pane == PANE_PLAN || stepper->pane == PANE_ROWS)) {
        seek_change(stepper);
    }
    free(stepper->text);
    stepper->text = pane_text(stepper, stepper->pane);
    stepper->line_count = 0;
    for (const char *line = stepper->text; line && *line; line = next_line(line)) {
        stepper->line_count++;
    }
}

static void show_pane(Stepper *stepper, Pane pane) {
    free(stepper->text);
    stepper->text = nullptr;
    stepper->pane = pane;
    stepper->left = 0;
    stepper->top = pane == PANE_LIST ? stepper->top : 0;
}

/* ---- The screen ---- */

static void draw_heading(Stepper *stepper) {
    const planlab_step *step = &stepper->steps[stepper->at];
    size_t last = 0;
    for (size_t i = 0; i < stepper->count; i++) {
        last = stepper->steps[i].number > last ? stepper->steps[i].number : last;
    }
    char line[512];
    if (step->batch) {
        snprintf(line, sizeof line, " %zu/%zu  %s  (%s, %s)", step->number, last, step->title,
                 step->batch, step->phase);
    } else {
        snprintf(line, sizeof line, " %s", step->title);
    }
    terminal_put_line(0, line, 0, true);

    const char *side = !step->batch                      ? ""
                       : stepper->side == PLANLAB_BEFORE ? " before this step"
                                                         : " after this step";
    size_t row = 1;
    if (stepper->pane == PANE_PLAN) {
        snprintf(line, sizeof line, "The plan%s:", side);
        terminal_put_line(row++, line, 0, false);
    } else if (stepper->pane == PANE_ROWS) {
        snprintf(line, sizeof line, "Up to %d rows%s, of", MOST_ROWS, side);
        terminal_put_line(row++, line, 0, false);
        char *plan = pane_text(stepper, PANE_PLAN);
        terminal_put_line(row++, plan ? line_at(plan, stepper->cursor) : "", 0, false);
        free(plan);
    }
    while (row < HEADING_ROWS) {
        terminal_put_line(row++, "", 0, false);
    }
}

static void draw(Stepper *stepper) {
    fill_pane(stepper);
    size_t height = pane_height();
    size_t chosen = stepper->pane == PANE_PLAN   ? stepper->cursor
                    : stepper->pane == PANE_LIST ? stepper->at
                                                 : SIZE_MAX;
    if (chosen != SIZE_MAX && (chosen < stepper->top || chosen >= stepper->top + height)) {
        stepper->top = chosen > height / 2 ? chosen - height / 2 : 0;
    }
    size_t lowest = stepper->line_count > height ? stepper->line_count - height : 0;
    stepper->top = stepper->top < lowest ? stepper->top : lowest;

    draw_heading(stepper);
    const char *line = line_at(stepper->text ? stepper->text : "", stepper->top);
    for (size_t row = 0; row < height; row++, line = next_line(line)) {
        terminal_put_line(HEADING_ROWS + row, line, stepper->left, stepper->top + row == chosen);
    }
    char footer[256];
    snprintf(footer, sizeof footer, "%s %s", stepper->top < lowest ? "↓" : " ",
             stepper->notice ? stepper->notice : keys_of_pane[stepper->pane]);
    terminal_put_line(HEADING_ROWS + height, footer, 0, true);
    stepper->notice = nullptr;
}

/* ---- Moving ---- */

static size_t moved(size_t at, long by, size_t count) {
    return by < 0                    ? at - ((size_t)-by < at ? (size_t)-by : at)
           : at + (size_t)by < count ? at + (size_t)by
           : count                   ? count - 1
                                     : 0;
}

static void go_to(Stepper *stepper, size_t step) {
    stepper->at = step;
    stepper->seeks_change = true;
    show_pane(stepper, stepper->pane == PANE_ROWS   ? PANE_PLAN
                       : stepper->pane == PANE_HELP ? PANE_CHANGE
                                                    : stepper->pane);
}

static void go_to_phase(Stepper *stepper, long direction) {
    size_t at = stepper->at;
    do {
        at = moved(at, direction, stepper->count);
    } while (stepper->steps[at].batch && at > 0 && at + 1 < stepper->count);
    go_to(stepper, at);
}

static bool is_sought(const planlab_step *step, const char *sought) {
    if (!sought[strspn(sought, "0123456789")]) {
        return step->batch && strtoull(sought, nullptr, 10) == step->number;
    }
    return strcasestr(step->title, sought) || (step->batch && strcasestr(step->batch, sought));
}

/* It goes round at the ends. */
static void run_to_sought(Stepper *stepper, bool forward) {
    for (size_t i = 1; *stepper->sought && i <= stepper->count; i++) {
        size_t at = (stepper->at + (forward ? i : stepper->count - i)) % stepper->count;
        if (is_sought(&stepper->steps[at], stepper->sought)) {
            go_to(stepper, at);
            return;
        }
    }
    stepper->notice = *stepper->sought ? "No such rule fired. `planlab why` tells what stopped one."
                                       : "Press / to name a rule first.";
}

static void ask_for_rule(Stepper *stepper) {
    char typed[sizeof stepper->sought] = "";
    for (size_t length = 0;;) {
        char prompt[2 * sizeof typed];
        snprintf(prompt, sizeof prompt, "Run to rule: %s_", typed);
        stepper->notice = prompt;
        draw(stepper);
        int key = terminal_key();
        if (key == KEY_ESCAPE || key == KEY_QUIT) {
            return;
        }
        if (key == '\n') {
            break;
        }
        if (key == KEY_BACKSPACE && length) {
            typed[--length] = '\0';
        } else if (key > ' ' && key < KEY_BACKSPACE && length + 1 < sizeof typed) {
            typed[length++] = (char)key;
        }
    }
    if (*typed) {
        memcpy(stepper->sought, typed, sizeof typed);
    }
    run_to_sought(stepper, true);
}

static void move_down(Stepper *stepper, long lines) {
    if (stepper->pane == PANE_PLAN) {
        stepper->cursor = moved(stepper->cursor, lines, stepper->line_count);
    } else if (stepper->pane == PANE_LIST) {
        go_to(stepper, moved(stepper->at, lines, stepper->count));
    } else {
        stepper->top = moved(stepper->top, lines, stepper->line_count);
    }
}

static void move_right(Stepper *stepper, long direction) {
    if (stepper->pane == PANE_ROWS && stepper->text) {
        stepper->left = moved(stepper->left, direction * SIDEWAYS, strcspn(stepper->text, "\n"));
    } else {
        go_to(stepper, moved(stepper->at, direction, stepper->count));
    }
}

static void flip_side(Stepper *stepper) {
    stepper->side = stepper->side == PLANLAB_AFTER ? PLANLAB_BEFORE : PLANLAB_AFTER;
    stepper->seeks_change = stepper->cursor > 0; /* the root is the root on both sides */
    show_pane(stepper, stepper->pane == PANE_ROWS ? PANE_ROWS : PANE_PLAN);
}

/* The one key that a key's synonyms stand for. */
static int plain_key(int key) {
    static const int synonyms[][2] = {{' ', KEY_RIGHT}, {KEY_BACKSPACE, KEY_LEFT},
                                      {'j', KEY_DOWN},  {'k', KEY_UP},
                                      {'g', KEY_HOME},  {'G', KEY_END},
                                      {'\t', ']'},      {KEY_BACK_TAB, '['},
                                      {'h', '?'},       {KEY_ESCAPE, 'd'},
                                      {'q', KEY_QUIT}};
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++) {
        if (key == synonyms[i][0]) {
            return synonyms[i][1];
        }
    }
    return key;
}

static void press(Stepper *stepper, int key) {
    static const char pane_keys[] = "dsprl?"; /* in the order of Pane */
    if (key == KEY_RIGHT || key == KEY_LEFT) {
        move_right(stepper, key == KEY_RIGHT ? 1 : -1);
    } else if (key == KEY_DOWN || key == KEY_UP) {
        move_down(stepper, key == KEY_DOWN ? 1 : -1);
    } else if (key == KEY_PAGE_DOWN || key == KEY_PAGE_UP) {
        move_down(stepper, (key == KEY_PAGE_DOWN ? 1 : -1) * (long)pane_height());
    } else if (key == KEY_HOME || key == KEY_END) {
        go_to(stepper, key == KEY_HOME ? 0 : stepper->count - 1);
    } else if (key == ']' || key == '[') {
        go_to_phase(stepper, key == ']' ? 1 : -1);
    } else if (key == '/') {
        ask_for_rule(stepper);
    } else if (key == 'n' || key == 'N') {
        run_to_sought(stepper, key == 'n');
    } else if (key == 'b') {
        flip_side(stepper);
    } else if (key == '\n') {
        show_pane(stepper, stepper->pane == PANE_LIST   ? PANE_CHANGE
                           : stepper->pane == PANE_ROWS ? PANE_PLAN
                                                        : PANE_ROWS);
    } else if (key > ' ' && key < KEY_BACKSPACE && strchr(pane_keys, key)) {
        show_pane(stepper, (Pane)(strchr(pane_keys, key) - pane_keys));
    }
}

void stepper_walk(planlab_walk *walk, const planlab_step *steps, size_t count, void *cli) {
    Stepper stepper = {cli, walk, steps, count, .side = PLANLAB_AFTER};
    if (!terminal_open(stepper.cli->session)) {
        complain("can't use the terminal: %s.", strerror(errno));
        return;
    }
    for (int key = KEY_REDRAW; key != KEY_QUIT; key = plain_key(terminal_key())) {
        press(&stepper, key);
        draw(&stepper);
    }
    terminal_close();
    free(stepper.text);
}
