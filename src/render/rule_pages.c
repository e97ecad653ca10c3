/* What `planlab rules` prints. */
#include "render/rule_pages.h"

#include "render/cell.h"

const char *rule_summary(Context *cx, const Rule *rule) {
    char *sentence = string_copy(cx, rule->doc);
    for (char *at = sentence; (at = strchr(at, '\n'));) {
        *at = ' ';
    }
    const char *end = strstr(sentence, ". ");
    Text text = text_make(cx);
    text_add_printable(&text, sentence, end ? (size_t)(end - sentence) + 1 : strlen(sentence));
    return text_string(&text);
}

static const char *kind_of(const Rule *rule) { return rule->is_strategy ? "strategy" : "rule"; }
static const char *language_of(const Rule *rule) { return rule->match ? "dsl" : "c"; }

static void add_json_strings(Text *text, const char *key, StringList strings) {
    add_json_key(text, key);
    text_add_char(text, '[');
    for (size_t i = 0; i < strings.count; i++) {
        text_repeat(text, ',', i > 0);
        text_add_json(text, strings.items[i], strlen(strings.items[i]));
    }
    text_add_char(text, ']');
}

static void add_json(Text *text, const ScheduledRule *scheduled) {
    const Rule *rule = scheduled->rule;
    text_add_char(text, '{');
    add_json_string(text, "name", rule->name);
    add_json_string(text, "kind", kind_of(rule));
    add_json_string(text, "phase", phase_name(scheduled->batch->phase));
    add_json_string(text, "batch", scheduled->batch->name);
    add_json_string(text, "language", language_of(rule));
    text_format(text, ",\"required\":%s,\"enabled\":%s,\"built_in\":%s",
                rule->is_required ? "true" : "false", scheduled->enabled ? "true" : "false",
                rule->is_users ? "false" : "true");
    add_json_string(text, "file", rule->file);
    text_format(text, ",\"line\":%d", rule->line);
    add_json_string(text, "doc", rule->doc);
    add_json_string(text, "source", rule->source);
    add_json_strings(text, "examples", rule->examples);
    add_json_strings(text, "nevers", rule->nevers);
    text_add(text, "}\n");
}

static void add_csv(Text *text, const ScheduledRule *scheduled) {
    const Rule *rule = scheduled->rule;
    text_format(text, "%s,%s,%s,%s,%s,%s,", rule->name, kind_of(rule),
                phase_name(scheduled->batch->phase), scheduled->batch->name, language_of(rule),
                scheduled->enabled ? "true" : "false");
    Value doc = value_string(string_view(rule->doc, strlen(rule->doc)));
    cell_add_csv(text, type_of(TYPE_STRING), doc);
    text_add_char(text, '\n');
}

static const char *notes_on(Context *cx, const ScheduledRule *scheduled) {
    const Rule *rule = scheduled->rule;
    const char *notes = string_format(
        cx, "%s%s%s%s", rule->is_users ? ", yours" : "", rule->is_required ? ", required" : "",
        rule->match ? "" : ", in C", scheduled->enabled ? "" : ", off");
    return *notes ? string_format(cx, " (%s)", notes + 2) : "";
}

static void add_for_people(Text *text, const Output *output, Schedule schedule) {
    Context *cx = text->cx;
    for (size_t i = 0; i < schedule.count; i++) {
        const ScheduledRule *scheduled = &schedule.items[i];
        if (i == 0 || scheduled->batch != scheduled[-1].batch) {
            text_repeat(text, '\n', i > 0);
            add_colored(text, output, COLOR_BOLD, scheduled->batch->name);
            text_format(text, ": %s", phase_name(scheduled->batch->phase));
            if (!scheduled->rule->is_strategy) {
                text_format(text, ", %s, %s", scheduled->batch->fixpoint ? "to a fixpoint" : "once",
                            scheduled->batch->top_down ? "top down" : "bottom up");
            }
            text_add_char(text, '\n');
        }
        text_format(text, "  %s", scheduled->rule->name);
        add_colored(text, output, COLOR_DIM, notes_on(cx, scheduled));
        text_add_char(text, '\n');
    }
}

void schedule_write(Context *cx, Schedule schedule, const Output *output) {
    Text text = text_make(cx);
    if (output->format == FORMAT_TABLE) {
        add_for_people(&text, output, schedule);
    } else {
        text_add(&text, output->format == FORMAT_CSV
                            ? "name,kind,phase,batch,language,enabled,doc\n"
                            : "");
        for (size_t i = 0; i < schedule.count; i++) {
            (output->format == FORMAT_JSON ? add_json : add_csv)(&text, &schedule.items[i]);
        }
    }
    output_flush(output, &text);
}

void rule_page_write(Context *cx, const ScheduledRule *scheduled, const Output *output) {
    const Rule *rule = scheduled->rule;
    Text text = text_make(cx);
    if (output->format == FORMAT_JSON) {
        add_json(&text, scheduled);
    } else {
        add_colored(&text, output, COLOR_BOLD, rule->name);
        text_add_lines(&text, string_format(cx, "%s\nA %s of the %s phase, in %s; %s:%d\n\n%s%s%s",
                                            notes_on(cx, scheduled), kind_of(rule),
                                            phase_name(scheduled->batch->phase),
                                            scheduled->batch->name, rule->file, rule->line,
                                            rule->doc, *rule->doc ? "\n\n" : "", rule->source));
        text_repeat(&text, '\n', text.data[text.length - 1] != '\n');
    }
    output_flush(output, &text);
}
