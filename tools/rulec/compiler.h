/* The rule compiler's steps: parse each file, declare all names, check the bodies, and emit C. */
#ifndef RULEC_COMPILER_H
#define RULEC_COMPILER_H

#include "syntax.h"

typedef enum TypeForm {
    FORM_BOOL,
    FORM_INT,
    FORM_FLOAT,
    FORM_STRING,
    FORM_SQL_TYPE,
    FORM_NULL,    /* of the constant `null` */
    FORM_NOTHING, /* of `error(...)`, and of the items of `[]` */
    FORM_MISTAKE, /* of a term that has been reported; it fits anywhere */
    FORM_ENUM,
    FORM_OPAQUE,
    FORM_NODE,
    FORM_LIST,
    FORM_TUPLE,
} TypeForm;

struct RuleType {
    TypeForm form;
    const char *name;
    Declaration *declaration;      /* of an enum, an opaque, a node or a family */
    ARRAY(const RuleType *) parts; /* a list's item, or a tuple's */
    bool is_generic;               /* `T`: an Expr or a Plan, as the first argument is */
};

typedef ARRAY(const char *) Candidates;

typedef struct Diagnostic {
    const Source *source;
    Span span;
    bool is_error;
    const char *text;
} Diagnostic;

typedef struct Compiler {
    Context *cx;
    ARRAY(Source *) sources;
    ARRAY(Diagnostic) diagnostics;
    size_t error_count;
    Source *source; /* that diagnostics are about */

    DeclarationList types, functions, properties, rules, batches; /* the latest of a name counts */
    DeclarationList kinds;                                        /* the nodes, by number */
    Declaration *node, *expr, *plan;                              /* the top families */
    ARRAY(const char *) unparsed; /* names whose declarations have a syntax error */
    Candidates sql_functions;     /* if there are any, a Function must be one of them */
} Compiler;

/* ---- diagnostics.c ---- */

void report_error(Compiler *compiler, Span span, const char *format, ...) PRINTF_LIKE(3);
void report_warning(Compiler *compiler, Span span, const char *format, ...) PRINTF_LIKE(3);

/* "unknown WHAT 'NAME'", with a suggestion for a near miss. */
void report_unknown(Compiler *compiler, Span span, const char *what, const char *name,
                    Candidates candidates);
void add_names(Compiler *compiler, Candidates *candidates, DeclarationList declarations);
const char *
diagnostics_text(Compiler *compiler); /* errors first, each in the order of their places */

/* ---- parse.c ---- */

void parse_source(Compiler *compiler, Source *source);
Position position_in(const Source *source, uint32_t offset);
uint32_t start_of_line(const Source *source, uint32_t offset);
const char *documentation_of(Context *cx, const Declaration *declaration);

/* ---- types.c ---- */

const RuleType *basic_type(TypeForm form);
const RuleType *list_type(Context *cx, const RuleType *item);
const RuleType *tuple_type(Context *cx, const RuleType *const *parts, size_t count);
static inline const RuleType *item_type(const RuleType *list) { return list->parts.items[0]; }

bool is_subtype(const RuleType *type, const RuleType *of);
const RuleType *common_supertype(Context *cx, const RuleType *a, const RuleType *b); /* or NULL */
const RuleType *widened(Context *cx, const RuleType *type); /* each node kind as Expr or Plan */
bool is_opaque(const RuleType *type, const char *name);
bool is_node_list(const RuleType *type);
/* The type, or a mistake if it has more parts than any program needs; they can double at each step.
 */
const RuleType *bounded_type(Compiler *compiler, Span span, const RuleType *type);
const RuleType *resolve_type(Compiler *compiler, const Term *written);

/* ---- declare.c ---- */

void declare_all(Compiler *compiler);
Declaration *find_declaration(DeclarationList declarations, const char *name); /* or NULL */
bool is_conjuncts(const Field *field);

/* ---- patterns.c ---- */

bool always_matches(const Term *pattern);
bool tries_both_orders(const Term *pattern);
bool is_plain_test(const Term *pattern); /* it binds nothing and needs no loop */
bool can_match_kind(const Term *pattern, int kind);
bool pattern_covers(const Term *wide, const Term *narrow); /* false where that is hard to tell */
size_t count_rests(const Term *list, size_t from);

/* ---- check.c ---- */

void check_source(Compiler *compiler, Source *source);

/* ---- emit_schema.c, emit_file.c: each returns a whole file ---- */

const char *emit_node_header(Compiler *compiler);
const char *emit_node_source(Compiler *compiler);
const char *emit_properties(Compiler *compiler);
const char *emit_rule_file(Compiler *compiler, Source *source, const char *symbol);

#endif
