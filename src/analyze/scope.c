/* Finding columns by name, and saying what went wrong when there is none or more than one. */
#include "analyze/scope.h"

enum { SUGGESTIONS = 5 };

ScopeEntry scope_entry(Node *column, StringList qualifier) {
    return (ScopeEntry){.column = column,
                        .qualifier = qualifier,
                        .origin = column->column.id,
                        .hash = (uint32_t)name_hash(column->column.name)};
}

Scope *scope_of(Context *cx, NodeList columns, StringList qualifier) {
    Scope *scope = NEW(cx, Scope);
    scope->entries.items = NEW_UNINITIALIZED(cx, ScopeEntry, columns.count);
    scope->entries.capacity = columns.count;
    FOR_EACH(column, columns) {
        scope->entries.items[scope->entries.count++] = scope_entry(column, qualifier);
    }
    return scope;
}

Scope *scope_without(Context *cx, const Scope *scope, ColumnSet ids) {
    Scope *rest = NEW(cx, Scope);
    for (size_t i = 0; i < scope->entries.count; i++) {
        ScopeEntry entry = scope->entries.items[i];
        if (!entry.hidden && !column_set_has(ids, entry.column->column.id)) {
            PUSH(cx, rest->entries, entry);
        }
    }
    return rest;
}

void scope_append(Context *cx, Scope *scope, const Scope *more) {
    for (size_t i = 0; i < more->entries.count; i++) {
        PUSH(cx, scope->entries, more->entries.items[i]);
    }
    scope->has_hidden |= more->has_hidden;
}

/* The index keeps its memory, so a chain of joins needs no more than its last scope does. */
static void forget_index(Scope *scope) {
    if (scope->indexed) {
        memset(scope->buckets, 0, scope->bucket_count * sizeof *scope->buckets);
    }
    scope->indexed = 0;
}

void scope_prepend(Context *cx, Scope *scope, const Scope *more) {
    size_t count = scope->entries.count;
    scope_append(cx, scope, more);
    if (count && more->entries.count) {
        ScopeEntry *entries = scope->entries.items;
        memmove(entries + more->entries.count, entries, count * sizeof *entries);
        memcpy(entries, more->entries.items, more->entries.count * sizeof *entries);
        forget_index(scope);
    }
}

void scope_remove(Scope *scope, ColumnSet origins) {
    size_t kept = 0;
    for (size_t i = 0; i < scope->entries.count; i++) {
        ScopeEntry entry = scope->entries.items[i];
        if (entry.hidden || !column_set_has(origins, entry.origin)) {
            scope->entries.items[kept++] = entry;
        }
    }
    scope_truncate(scope, kept);
}

void scope_truncate(Scope *scope, size_t count) {
    scope->entries.count = count;
    forget_index(scope);
}

void scope_qualify(Scope *scope, StringList qualifier) {
    scope->below = nullptr;
    for (size_t i = 0; i < scope->entries.count; i++) {
        scope->entries.items[i].qualifier = qualifier;
    }
}

NodeList scope_columns(Context *cx, const Scope *scope) {
    NodeList columns = {NEW_UNINITIALIZED(cx, Node *, scope->entries.count), 0};
    for (size_t i = 0; i < scope->entries.count; i++) {
        if (!scope->entries.items[i].hidden) {
            columns.items[columns.count++] = scope->entries.items[i].column;
        }
    }
    return columns;
}

/* ---- Looking up ---- */

static ScopeEntry *linked(const Scope *scope, uint32_t link) {
    return link ? &scope->entries.items[link - 1] : nullptr;
}

/* The latest entry that may have a name with this hash. */
static ScopeEntry *first_candidate(Context *cx, Scope *scope, uint32_t hash) {
    if (scope->bucket_count <= scope->entries.count) {
        scope->bucket_count = 32;
        while (scope->bucket_count <= 2 * scope->entries.count) {
            scope->bucket_count *= 2;
        }
        scope->buckets = NEW_ARRAY(cx, uint32_t, scope->bucket_count);
        scope->indexed = 0;
    }
    size_t mask = scope->bucket_count - 1;
    while (scope->indexed < scope->entries.count) {
        ScopeEntry *entry = &scope->entries.items[scope->indexed++];
        entry->next = scope->buckets[entry->hash & mask];
        scope->buckets[entry->hash & mask] = scope->indexed;
    }
    return linked(scope, scope->buckets[hash & mask]);
}

/* Whether `written` is how the entry's qualifier ends. */
static bool has_qualifier(const ScopeEntry *entry, StringList written) {
    for (const FrameTag *tag = entry->frames; tag && written.count; tag = tag->next) {
        if (strcmp(tag->name, written.items[0]) == 0 &&
            (!tag->needs_qualifier || written.count > 1)) {
            written = (StringList){written.items + 1, written.count - 1};
        }
    }
    if (written.count > entry->qualifier.count) {
        return false;
    }
    const char **end = entry->qualifier.items + (entry->qualifier.count - written.count);
    for (size_t i = 0; i < written.count; i++) {
        if (!names_equal(written.items[i], end[i])) {
            return false;
        }
    }
    return true;
}

static bool answers_to(const ScopeEntry *entry, StringList name) {
    return has_qualifier(entry, (StringList){name.items, name.count - 1}) &&
           names_equal(entry->column->column.name, last_part(name));
}

static Match find(Context *cx, Scope *scope, StringList name, bool hidden) {
    uint32_t hash = (uint32_t)name_hash(last_part(name));
    Match match = {};
    for (ScopeEntry *entry = first_candidate(cx, scope, hash); entry;
         entry = linked(scope, entry->next)) {
        if (entry->hash == hash && entry->hidden == hidden && answers_to(entry, name)) {
            match.is_ambiguous |= match.entry && match.entry->origin != entry->origin;
            match.entry = entry;
        }
    }
    return match;
}

Match scope_find(Context *cx, Scope *scope, StringList name) {
    Match match = find(cx, scope, name, false);
    if (match.entry && name.count > 1 && scope->has_hidden && is_frame_name(name.items[0])) {
        const ScopeEntry *key = find(cx, scope, name, true).entry;
        match.is_ambiguous |= key && key->origin != match.entry->origin;
    }
    return !match.entry && name.count > 1 && scope->has_hidden ? find(cx, scope, name, true)
                                                               : match;
}

ScopeEntry *scope_find_column(Context *cx, Scope *scope, const Node *column) {
    ScopeEntry *entry = first_candidate(cx, scope, (uint32_t)name_hash(column->column.name));
    while (entry && entry->column->column.id != column->column.id) {
        entry = linked(scope, entry->next);
    }
    return entry;
}

/* ---- Stars ---- */

static NodeList omitted_columns(Context *cx, Scope *expanded, NodeList omitted) {
    NodeBuilder columns = {};
    FOR_EACH(attribute, omitted) {
        StringList name = attribute->unresolved_attribute.parts;
        Match match = scope_find(cx, expanded, name);
        cx->span = attribute->span;
        if (!match.entry) {
            raise_unresolved(cx, expanded, name);
        }
        if (match.is_ambiguous) {
            raise_ambiguous(cx, expanded, name);
        }
        PUSH(cx, columns, match.entry->column);
    }
    if (nodes_distinct(cx, node_list(columns)).count < columns.count) {
        raise_error(cx, "EXCEPT_OVERLAPPING_COLUMNS", "EXCEPT names a column twice.");
    }
    return node_list(columns);
}

NodeList scope_expand(Context *cx, Scope *scope, const Node *star) {
    StringList qualifier = star->star.qualifier;
    if (!qualifier.count && !star->star.omitted.count) {
        return scope_columns(cx, scope);
    }
    Scope expanded = {};
    for (int hidden = qualifier.count > 0; hidden >= 0; hidden--) { /* merged keys come first */
        for (size_t i = 0; i < scope->entries.count; i++) {
            ScopeEntry entry = scope->entries.items[i];
            if (entry.hidden == hidden && has_qualifier(&entry, qualifier)) {
                entry.hidden = false;
                PUSH(cx, expanded.entries, entry);
            }
        }
    }
    NodeList columns = scope_columns(cx, &expanded);
    return columns.count
               ? nodes_remove(cx, columns, omitted_columns(cx, &expanded, star->star.omitted))
               : columns;
}

/* ---- Errors ---- */

const char *quoted_name(Context *cx, StringList parts) {
    Text text = text_make(cx);
    for (size_t i = 0; i < parts.count; i++) {
        text_format(&text, "%s`%s`", i ? "." : "", parts.items[i]);
    }
    return text_string(&text);
}

/* With at most `qualifiers` parts before the column's own name. */
static const char *entry_name(Context *cx, const ScopeEntry *entry, size_t qualifiers) {
    size_t count = MIN(qualifiers, entry->qualifier.count);
    if (!count) {
        return string_format(cx, "`%s`", entry->column->column.name);
    }
    StringList qualifier = {entry->qualifier.items + entry->qualifier.count - count, count};
    return string_format(cx, "%s.`%s`", quoted_name(cx, qualifier), entry->column->column.name);
}

static const char *joined(Context *cx, StringList names) {
    Text text = text_make(cx);
    for (size_t i = 0; i < names.count; i++) {
        text_format(&text, "%s%s", i ? ", " : "", names.items[i]);
    }
    return text_string(&text);
}

void raise_unresolved(Context *cx, const Scope *scope, StringList name) {
    ARRAY(const char *) candidates = {};
    for (size_t i = 0; i < scope->entries.count; i++) {
        const ScopeEntry *entry = &scope->entries.items[i];
        if (name.count > 1 && entry->column->type.kind == TYPE_UNSUPPORTED &&
            answers_to(entry, (StringList){name.items, 1})) {
            raise_error(cx, "UNSUPPORTED_DATATYPE",
                        "The column `%s` is a struct or a map, which planlab can't read.",
                        name.items[0]);
        }
        if (!entry->hidden || (name.count > 1 && entry->qualifier.count)) {
            PUSH(cx, candidates, entry_name(cx, entry, name.count - 1));
        }
    }
    const char *written = quoted_name(cx, name);
    if (!candidates.count) {
        raise_error(cx, "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
                    "A column with name %s cannot be resolved.", written);
    }
    StringList nearest =
        nearest_names(cx, written, (StringList){candidates.items, candidates.count}, SUGGESTIONS);
    raise_error(
        cx, "UNRESOLVED_COLUMN.WITH_SUGGESTION",
        "A column with name %s cannot be resolved. Did you mean one of the following? [%s].",
        written, joined(cx, nearest));
}

[[noreturn]] static void raise_ambiguous_as(Context *cx, const char *class_name, const Scope *scope,
                                            StringList name) {
    if (name.count > 1 && is_frame_name(name.items[0])) {
        raise_error(cx, "AMBIGUOUS_COLUMN_REFERENCE",
                    "The column `%s` is ambiguous: its DataFrame has it twice, or is on both sides "
                    "of a join. Give each side an alias, and name the column as \"alias.%s\".",
                    last_part(name), last_part(name));
    }
    ARRAY(const char *) candidates = {};
    for (size_t i = 0; i < scope->entries.count; i++) {
        const ScopeEntry *entry = &scope->entries.items[i];
        if (!entry->hidden && answers_to(entry, name)) {
            PUSH(cx, candidates, entry_name(cx, entry, 1));
        }
    }
    raise_error(cx, class_name, "Reference %s is ambiguous, could be: [%s].", quoted_name(cx, name),
                joined(cx, (StringList){candidates.items, candidates.count}));
}

void raise_ambiguous(Context *cx, const Scope *scope, StringList name) {
    raise_ambiguous_as(cx, "AMBIGUOUS_REFERENCE", scope, name);
}

void raise_ambiguous_as_unresolved(Context *cx, const Scope *scope, StringList name) {
    raise_ambiguous_as(cx, "UNRESOLVED_COLUMN.WITH_SUGGESTION", scope, name);
}
