/* Reading the command line. */
#include "cli/cli.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 64, FIRST_CODE = 256 };

const Option common_options[] = {
    {"data", "DIR", "each CSV file, Parquet file or folder in DIR is a table", 0},
    {"table", "NAME=PATH", "one table", 0},
    {"rules", "FILE", "load rules and strategies", 0},
    {"disable", "GLOB", "turn off built-in rules, strategies or batches", 0},
    {"cost-model", "NAME", "local, spark, cout, or a plug-in's", 0},
    {"estimator", "NAME", "default, textbook, true, or a plug-in's", 0},
    {"join-order", "NAME", "the join enumerator", 0},
    {"plugin", "FILE", "load cost models, estimators and enumerators (.c or .so)", 0},
    {"set", "KEY=VALUE", "as SET in SQL; `planlab run 'SET -v'` lists the keys", 0},
    {"codegen", "auto|on|off",
     "compile stages to C: where that pays (the default), always, or never", 0},
    {"threads", "N", "threads to run on (default: one a core)", 0},
    {"memory-limit", "SIZE", "the most memory to use, such as 4GB", 0},
    {"format", "table|csv|json", "how results are printed", 0},
    {"watch", nullptr, "run again whenever a rule or query file is saved", 0},
    {"help", nullptr, "show this help", 'h'},
    {},
};

static void complain_with(const char *format, va_list arguments) {
    char line[1000];
    vsnprintf(line, sizeof line, format, arguments);
    planlab_output messages = output_to(stderr, nullptr);
    fputs("planlab: ", stderr);
    planlab_write_text(line, strlen(line), &messages);
    fputc('\n', stderr);
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain_with(format, arguments);
    va_end(arguments);
}

int usage_error(const Cli *cli, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain_with(format, arguments);
    va_end(arguments);
    const char *name = cli->command ? cli->command->name : nullptr;
    fprintf(stderr, "See `planlab %s%s--help`.\n", name ? name : "", name ? " " : "");
    return EXIT_USAGE;
}

const char *cli_value(const Cli *cli, const char *name) {
    for (int i = cli->argument_count; i-- > 0;) {
        if (strcmp(cli->arguments[i].option->name, name) == 0) {
            return cli->arguments[i].value;
        }
    }
    return nullptr;
}

size_t cli_number(const Cli *cli, const char *name, size_t otherwise) {
    return cli_value(cli, name) ? strtoull(cli_value(cli, name), nullptr, 10) : otherwise;
}

static bool is_among(const char *value, const char *choices) {
    for (const char *at = choices;; at++) {
        size_t length = strcspn(at, "|");
        if (length == strlen(value) && strncmp(at, value, length) == 0) {
            return true;
        }
        at += length;
        if (!*at) {
            return false;
        }
    }
}

static bool has_its_form(const Option *option, const char *value) {
    if (!option->value) {
        return true;
    }
    if (strcmp(option->value, "N") == 0) {
        return *value && value[strspn(value, "0123456789")] == '\0';
    }
    if (strchr(option->value, '|')) {
        return is_among(value, option->value);
    }
    return !strchr(option->value, '=') || (strchr(value, '=') && *value != '=');
}

typedef struct Table {
    const Option *options[MOST_OPTIONS];
    struct option long_options[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 3];
    int count;
} Table;

static void add_options(Table *table, const Option *options) {
    for (const Option *option = options; option && option->name; option++) {
        table->long_options[table->count] =
            (struct option){option->name, option->value ? required_argument : no_argument, nullptr,
                            FIRST_CODE + table->count};
        table->options[table->count++] = option;
        if (option->letter) {
            sprintf(strchr(table->letters, '\0'), "%c%s", option->letter, option->value ? ":" : "");
        }
    }
}

static const Option *option_for(const Table *table, int code) {
    for (int i = 0; i < table->count; i++) {
        if (code == FIRST_CODE + i || code == table->options[i]->letter) {
            return table->options[i];
        }
    }
    return nullptr;
}

const Option *option_spelled(const Option *options, const char *word) {
    for (const Option *option = options; option && option->name && *word == '-'; option++) {
        size_t length = strcspn(word, "=");
        if (word[1] == '-' ? length == 2 + strlen(option->name) &&
                                 strncmp(word + 2, option->name, length - 2) == 0
                           : option->letter && word[1] == option->letter) {
            return option;
        }
    }
    return nullptr;
}

static void refuse_option(const Cli *cli, const Table *table, const char *word) {
    const Option *own = option_for(table, optopt);
    if (optopt && own) {
        usage_error(cli, "--%s %s.", own->name, own->value ? "needs a value" : "takes no value");
        return;
    }
    for (const Command *const *command = commands; *command; command++) {
        if (option_spelled((*command)->options, word)) {
            usage_error(cli, "%s is an option of `planlab %s`, and not of this command.", word,
                        (*command)->name);
            return;
        }
    }
    usage_error(cli, "there is no option %s.", word);
}

/* SQL text may start with a comment, which looks like an option but for its line break. */
static bool is_commented_sql(const char *word) {
    return strncmp(word, "--", 2) == 0 && word[strcspn(word, "=\n ")] != '=' && strchr(word, '\n');
}

bool cli_parse(Cli *cli, int argc, char **argv) {
    Table table = {.letters = "-:"};
    add_options(&table, cli->command->options);
    add_options(&table, common_options);
    for (int code = 0; code != -1;) {
        const char *word = optind + !optind < argc ? argv[optind + !optind] : ""; /* 0 restarts */
        if (optind && is_commented_sql(word)) {
            cli->operands[cli->operand_count++] = argv[optind++];
            continue;
        }
        code = getopt_long(argc, argv, table.letters, table.long_options, nullptr);
        const Option *option = code > 1 ? option_for(&table, code) : nullptr;
        if (code == 1) {
            cli->operands[cli->operand_count++] = optarg;
        } else if (option && has_its_form(option, optarg)) {
            cli->arguments[cli->argument_count++] = (Argument){option, option->value ? optarg : ""};
        } else if (option) {
            usage_error(cli, "--%s takes %s, not '%s'.", option->name,
                        strcmp(option->value, "N") == 0 ? "a whole number" : option->value, optarg);
            return false;
        } else if (code != -1) {
            refuse_option(cli, &table, word);
            return false;
        }
    }
    while (optind < argc) {
        cli->operands[cli->operand_count++] = argv[optind++];
    }
    return true;
}

int check_operands(const Cli *cli) {
    const char *operands = cli->command->operands;
    int most = 0;
    int least = 0;
    for (const char *at = operands; *at; at += strspn(at, " ")) {
        most++;
        least += *at != '[';
        at += strcspn(at, " ");
    }
    if (cli->operand_count < least) {
        return usage_error(cli, "%s needs %s.", cli->command->name, operands);
    }
    if (cli->operand_count > most && most == 0) {
        return usage_error(cli, "'%s' is out of place. A command comes before its options.",
                           cli->operands[0]);
    }
    if (cli->operand_count > most && names_file(cli->operands[most])) {
        return usage_error(cli, "%s takes only %s, and %s is one too many.%s", cli->command->name,
                           operands, cli->operands[most],
                           strstr(operands, "QUERY") ? " Rule files go after --rules." : "");
    }
    if (cli->operand_count > most) {
        return usage_error(cli, "too many words from '%s' on. SQL text needs quotes around it.",
                           cli->operands[most]);
    }
    return EXIT_SUCCESS;
}
