/* The grammar of the rule language. Line breaks mean nothing: no two terms ever stand side by side,
 * so a word after a whole term always starts something new. */
%require "3.6"
%define api.pure full
%define api.prefix {rule}
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%expect 0
%param {void *scanner}
%parse-param {Parser *parser}

%code requires {
#include "parse.h"
}

%code {
int rulelex(RULESTYPE *value, Span *span, void *scanner);
static void ruleerror(const Span *span, void *scanner, Parser *parser, const char *message);

/* An empty part at the start, such as a missing `required`, is no part of the span. */
#define YYLLOC_DEFAULT(result, parts, count)                                                       \
    do {                                                                                           \
        (result) = (Span){YYRHSLOC(parts, count).end, YYRHSLOC(parts, count).end};                 \
        for (int part = (count); part > 0; part--) {                                               \
            if (YYRHSLOC(parts, part).start < YYRHSLOC(parts, part).end) {                         \
                (result).start = YYRHSLOC(parts, part).start;                                      \
            }                                                                                      \
        }                                                                                          \
    } while (0)

#define CURRENT (parser->current)
#define ADD(list, ...) PUSH(parser->cx, list, __VA_ARGS__)
#define LEAF(kind, span, text) term_make(parser->cx, kind, span, text, nullptr, nullptr)
#define TERM(kind, span, first, second) term_make(parser->cx, kind, span, nullptr, first, second)
#define BINARY(kind, span, text, left, right) term_make(parser->cx, kind, span, text, left, right)

static Term *group(Parser *parser, TermKind kind, Span span, const char *text, TermList parts) {
    Term *term = LEAF(kind, span, text);
    term->parts = parts;
    return term;
}

/* One term in parentheses is itself, and several are a tuple. */
static Term *parenthesized(Parser *parser, Span span, TermList parts) {
    return parts.count == 1 ? parts.items[0] : group(parser, TERM_TUPLE, span, nullptr, parts);
}

static Term *with_clauses(Parser *parser, TermKind kind, Span span, TermList clauses, Term *last) {
    ADD(clauses, last);
    return group(parser, kind, span, nullptr, clauses);
}

static Term *negated(Parser *parser, Span span, Term *term) {
    if ((term->kind == TERM_INT || term->kind == TERM_FLOAT) && term->text[0] != '-') {
        return LEAF(term->kind, span, string_format(parser->cx, "-%s", term->text));
    }
    return BINARY(TERM_ARITHMETIC, span, "*", LEAF(TERM_INT, span, "-1"), term);
}
}

%union {
    Name name;
    Term *term;
    TermList terms;
    Field field;
    bool flag;
}

%token <name> LOWER "a name" CAPITAL "a capitalized name" STRING "a string"
%token <name> INTEGER "a number" REAL "a fraction" BOOL "a truth value" COMPARE "a comparison"
%token ARROW "'=>'" ELLIPSIS "'...'" NULL_ "'null'"
%token LET "'let'" WHEN "'when'" IF "'if'" THEN "'then'" ELSE "'else'" FOR "'for'" IN "'in'"
%token IS "'is'" AND "'and'" OR "'or'" NOT "'not'"
%token <name> RULE "'rule'" STRATEGY "'strategy'" BATCH "'batch'" FN "'fn'" EXTERN "'extern'"
%token <name> REQUIRED "'required'" NODE "'node'" FAMILY "'family'" ENUM "'enum'" OPAQUE "'opaque'"
%token <name> PROPERTY "'property'" COMMUTATIVE "'commutative'" UNRESOLVED "'unresolved'"
%token <name> LABEL "'label'" SHOWS "'shows'" BEFORE "'before'" AFTER "'after'" ONCE "'once'"
%token <name> FIXPOINT "'fixpoint'" BOTTOM_UP "'bottom_up'" TOP_DOWN "'top_down'"
%token <name> REPEATS "'repeats'" EXAMPLE "'example'" NEVER "'never'"

%type <name> name any_name
%type <flag> required rule_or_strategy
%type <field> field
%type <term> type number constant pattern named_pattern simple_pattern item_pattern
%type <term> expression let for comprehension function_body
%type <terms> types patterns item_patterns expressions arguments rule_clauses clauses lets

%precedence ELSE
%left OR
%left AND
%right NOT
%nonassoc COMPARE IN IS
%left '+' '-'
%left '*' '/' '%'
%precedence NEGATIVE
%precedence '.'

%%

file: %empty | file declaration { end_declaration(parser, @declaration); } ;

declaration: rule | extern_rule | batch | function | node | enum | opaque | property ;

/* The words that only declarations use are ordinary names elsewhere. */
name: LOWER | RULE | STRATEGY | BATCH | FN | EXTERN | REQUIRED | NODE | FAMILY | ENUM | OPAQUE
    | PROPERTY | COMMUTATIVE | UNRESOLVED | LABEL | SHOWS | BEFORE | AFTER | ONCE | FIXPOINT
    | BOTTOM_UP | TOP_DOWN | REPEATS | EXAMPLE | NEVER ;

any_name: LOWER | CAPITAL ;

comma: %empty | ',' ;

/* ---- Rules and batches ---- */

required: %empty { $$ = false; } | REQUIRED { $$ = true; } ;

rule_or_strategy: RULE { $$ = false; } | STRATEGY { $$ = true; } ;

rule: rule_head home placement '{' pattern rule_clauses ARROW expression examples '}' {
    CURRENT->pattern = $pattern;
    CURRENT->body = with_clauses(parser, TERM_BLOCK, @expression, $rule_clauses, $expression);
} ;

rule_head: required rule_or_strategy any_name {
    begin_declaration(parser, DECLARE_RULE, $any_name)->is_required = $required;
    CURRENT->is_strategy = $rule_or_strategy;
} ;

extern_rule: extern_rule_head home placement c_name
           | extern_rule_head home placement c_name '{' examples '}' ;

extern_rule_head
    : EXTERN RULE any_name { begin_declaration(parser, DECLARE_RULE, $any_name)->is_extern = true; }
    | REQUIRED EXTERN RULE any_name {
          begin_declaration(parser, DECLARE_RULE, $any_name)->is_extern = true;
          CURRENT->is_required = true;
      } ;

home: %empty | IN any_name { CURRENT->home = $any_name; } ;

placement: %empty
         | BEFORE any_name { CURRENT->anchor = $any_name; }
         | AFTER any_name { CURRENT->anchor = $any_name; CURRENT->is_after = true; } ;

c_name: %empty { CURRENT->c_name = CURRENT->name; } | '=' STRING { CURRENT->c_name = $STRING.text; } ;

rule_clauses
    : %empty { $$ = (TermList){}; }
    | rule_clauses[list] let { $$ = $list; ADD($$, $let); }
    | rule_clauses[list] WHEN expression {
          $$ = $list;
          ADD($$, TERM(TERM_WHEN, @expression, $expression, nullptr));
      } ;

examples
    : %empty
    | examples EXAMPLE STRING { ADD(CURRENT->examples, LEAF(TERM_STRING, @STRING, $STRING.text)); }
    | examples NEVER STRING { ADD(CURRENT->nevers, LEAF(TERM_STRING, @STRING, $STRING.text)); } ;

batch: BATCH any_name[batch_name] { begin_declaration(parser, DECLARE_BATCH, $batch_name); }
       IN any_name[phase] repetition direction repeats placement { CURRENT->home = $phase; } ;

repeats: %empty | REPEATS any_name { CURRENT->repeats = $any_name; } ;

repetition: ONCE | FIXPOINT { CURRENT->is_fixpoint = true; } ;

direction: BOTTOM_UP | TOP_DOWN { CURRENT->is_top_down = true; } ;

/* ---- Functions ---- */

function: signature '=' function_body { CURRENT->body = $function_body; }
        | EXTERN signature c_name { CURRENT->is_extern = true; } ;

signature: FN name { begin_declaration(parser, DECLARE_FUNCTION, $name); }
           fields ':' type { CURRENT->written_type = $type; } ;

function_body: expression
             | lets ARROW expression { $$ = with_clauses(parser, TERM_BLOCK, @$, $lets, $expression); } ;

lets: let { $$ = (TermList){}; ADD($$, $let); } | lets[list] let { $$ = $list; ADD($$, $let); } ;

fields: '(' ')' | '(' field_list comma ')' ;

field_list: field { ADD(CURRENT->fields, $field); }
          | field_list ',' field { ADD(CURRENT->fields, $field); } ;

field
    : name ':' type { $$ = (Field){.name = $name.text, .span = @name, .written_type = $type}; }
    | LABEL name ':' type {
          $$ = (Field){.name = $name.text, .span = @name, .written_type = $type, .is_label = true};
      } ;

type: CAPITAL { $$ = LEAF(TERM_CAPITAL, @$, $CAPITAL.text); }
    | '[' type[item] ']' { $$ = TERM(TERM_LIST, @$, $item, nullptr); }
    | '(' types ')' { $$ = parenthesized(parser, @$, $types); } ;

types: type { $$ = (TermList){}; ADD($$, $type); }
     | types[list] ',' type { $$ = $list; ADD($$, $type); } ;

/* ---- The schema ---- */

node: node_head optional_fields family node_body ;

node_head: NODE CAPITAL { begin_declaration(parser, DECLARE_NODE, $CAPITAL); }
         | FAMILY CAPITAL { begin_declaration(parser, DECLARE_FAMILY, $CAPITAL); }
         | COMMUTATIVE node_head { CURRENT->is_commutative = true; }
         | UNRESOLVED node_head { CURRENT->is_unresolved = true; } ;

optional_fields: %empty | fields ;

family: %empty | ':' CAPITAL { CURRENT->family_name = $CAPITAL; } ;

node_body: %empty | '{' node_items '}' ;

node_items
    : %empty
    | node_items SHOWS STRING { CURRENT->shows = $STRING.text; }
    | node_items name '=' function_body {
          ADD(CURRENT->definitions,
              (Definition){.name = $name.text, .span = @name, .value = $function_body});
      } ;

enum: ENUM CAPITAL { begin_declaration(parser, DECLARE_ENUM, $CAPITAL); } '{' values comma '}' ;

values: CAPITAL { ADD(CURRENT->values, $CAPITAL); }
      | values ',' CAPITAL { ADD(CURRENT->values, $CAPITAL); } ;

opaque: OPAQUE CAPITAL '=' STRING {
    begin_declaration(parser, DECLARE_OPAQUE, $CAPITAL)->c_name = $STRING.text;
} ;

property: PROPERTY name ':' type {
    begin_declaration(parser, DECLARE_PROPERTY, $name)->written_type = $type;
} ;

/* ---- Patterns ---- */

number: INTEGER { $$ = LEAF(TERM_INT, @$, $INTEGER.text); }
      | REAL { $$ = LEAF(TERM_FLOAT, @$, $REAL.text); } ;

constant: number
        | BOOL { $$ = LEAF(TERM_BOOL, @$, $BOOL.text); }
        | STRING { $$ = LEAF(TERM_STRING, @$, $STRING.text); }
        | NULL_ { $$ = LEAF(TERM_NULL, @$, "null"); }
        | CAPITAL { $$ = LEAF(TERM_CAPITAL, @$, $CAPITAL.text); } ;

pattern: named_pattern
       | pattern[left] '|' named_pattern[right] { $$ = TERM(TERM_EITHER, @$, $left, $right); } ;

named_pattern
    : simple_pattern
    | name '@' named_pattern[whole] {
          $$ = TERM(TERM_NAMED, @$, LEAF(TERM_VARIABLE, @name, $name.text), $whole);
      } ;

simple_pattern
    : constant
    | '-' number { $$ = negated(parser, @$, $number); }
    | '_' { $$ = LEAF(TERM_WILDCARD, @$, nullptr); }
    | name { $$ = LEAF(TERM_VARIABLE, @$, $name.text); }
    | CAPITAL '(' ')' { $$ = LEAF(TERM_CONSTRUCT, @$, $CAPITAL.text); }
    | CAPITAL '(' patterns comma ')' { $$ = group(parser, TERM_CONSTRUCT, @$, $CAPITAL.text, $patterns); }
    | '(' patterns ')' { $$ = parenthesized(parser, @$, $patterns); }
    | '[' ']' { $$ = LEAF(TERM_LIST, @$, nullptr); }
    | '[' item_patterns comma ']' { $$ = group(parser, TERM_LIST, @$, nullptr, $item_patterns); } ;

patterns: pattern { $$ = (TermList){}; ADD($$, $pattern); }
        | patterns[list] ',' pattern { $$ = $list; ADD($$, $pattern); } ;

item_pattern
    : pattern
    | ELLIPSIS { $$ = TERM(TERM_REST, @$, LEAF(TERM_WILDCARD, @$, nullptr), nullptr); }
    | ELLIPSIS '_' { $$ = TERM(TERM_REST, @$, LEAF(TERM_WILDCARD, @$, nullptr), nullptr); }
    | ELLIPSIS name { $$ = TERM(TERM_REST, @$, LEAF(TERM_VARIABLE, @name, $name.text), nullptr); } ;

item_patterns: item_pattern { $$ = (TermList){}; ADD($$, $item_pattern); }
             | item_patterns[list] ',' item_pattern { $$ = $list; ADD($$, $item_pattern); } ;

/* ---- Expressions ---- */

expression
    : constant
    | name { $$ = LEAF(TERM_VARIABLE, @$, $name.text); }
    | name '(' arguments ')' { $$ = group(parser, TERM_CALL, @$, $name.text, $arguments); }
    | name '(' comprehension ')' { $$ = BINARY(TERM_CALL, @$, $name.text, $comprehension, nullptr); }
    | CAPITAL '(' arguments ')' { $$ = group(parser, TERM_CONSTRUCT, @$, $CAPITAL.text, $arguments); }
    | '(' expressions ')' { $$ = parenthesized(parser, @$, $expressions); }
    | '[' arguments ']' { $$ = group(parser, TERM_LIST, @$, nullptr, $arguments); }
    | '[' comprehension ']' { $$ = $comprehension; $$->span = @$; }
    | expression[a] '.' name { $$ = BINARY(TERM_FIELD, @$, $name.text, $a, nullptr); }
    | '-' expression[a] %prec NEGATIVE { $$ = negated(parser, @$, $a); }
    | expression[a] '*' expression[b] { $$ = BINARY(TERM_ARITHMETIC, @$, "*", $a, $b); }
    | expression[a] '/' expression[b] { $$ = BINARY(TERM_ARITHMETIC, @$, "/", $a, $b); }
    | expression[a] '%' expression[b] { $$ = BINARY(TERM_ARITHMETIC, @$, "%", $a, $b); }
    | expression[a] '+' expression[b] { $$ = BINARY(TERM_ARITHMETIC, @$, "+", $a, $b); }
    | expression[a] '-' expression[b] { $$ = BINARY(TERM_ARITHMETIC, @$, "-", $a, $b); }
    | expression[a] COMPARE expression[b] { $$ = BINARY(TERM_COMPARE, @$, $COMPARE.text, $a, $b); }
    | expression[a] IN expression[b] { $$ = TERM(TERM_IN, @$, $a, $b); }
    | expression[a] NOT IN expression[b] { $$ = TERM(TERM_NOT, @$, TERM(TERM_IN, @$, $a, $b), nullptr); }
    | expression[a] IS pattern { $$ = TERM(TERM_IS, @$, $a, $pattern); }
    | expression[a] IS NOT pattern { $$ = TERM(TERM_NOT, @$, TERM(TERM_IS, @$, $a, $pattern), nullptr); }
    | NOT expression[a] { $$ = TERM(TERM_NOT, @$, $a, nullptr); }
    | expression[a] AND expression[b] { $$ = TERM(TERM_AND, @$, $a, $b); }
    | expression[a] OR expression[b] { $$ = TERM(TERM_OR, @$, $a, $b); }
    | IF expression[test] THEN expression[yes] ELSE expression[no] {
          $$ = TERM(TERM_IF, @$, $test, $yes);
          ADD($$->parts, $no);
      } ;

expressions: expression { $$ = (TermList){}; ADD($$, $expression); }
           | expressions[list] ',' expression { $$ = $list; ADD($$, $expression); } ;

arguments: %empty { $$ = (TermList){}; } | expressions comma { $$ = $expressions; } ;

comprehension: expression clauses {
    $$ = with_clauses(parser, TERM_COMPREHENSION, @$, $clauses, $expression);
} ;

clauses
    : for { $$ = (TermList){}; ADD($$, $for); }
    | clauses[list] for { $$ = $list; ADD($$, $for); }
    | clauses[list] let { $$ = $list; ADD($$, $let); }
    | clauses[list] IF expression { $$ = $list; ADD($$, TERM(TERM_WHEN, @expression, $expression, nullptr)); } ;

for: FOR pattern IN expression { $$ = TERM(TERM_FOR, @$, $pattern, $expression); } ;

let: LET pattern '=' expression { $$ = TERM(TERM_LET, @$, $pattern, $expression); } ;

%%

/* Bison calls this only when its stack is full. */
static void ruleerror(const Span *span, void *, Parser *parser, const char *) {
    report_error(parser->compiler, *span, "this is nested too deeply");
    parser->failed_at = span->end;
}

/* Tokens that could merely go on with the term before them are no help in a message. */
static bool is_worth_naming(yysymbol_kind_t token, const bool *expected) {
    const char *name = yysymbol_name(token);
    if (expected[YYSYMBOL_AND] &&
        (token == YYSYMBOL_COMPARE || strstr("'and' 'or' 'not' 'in' 'is' '+' '-' '*' '/' '%' '.'", name))) {
        return false;
    }
    return !strstr("'|' '@'", name) && !(same(name, "'('") && (expected[YYSYMBOL_AND] || expected[YYSYMBOL_ARROW]));
}

static const char *expectation(Parser *parser, const yypcontext_t *context) {
    yysymbol_kind_t tokens[YYNTOKENS];
    bool expected[YYNTOKENS] = {};
    int count = yypcontext_expected_tokens(context, tokens, YYNTOKENS);
    for (int i = 0; i < count; i++) {
        expected[tokens[i]] = true;
    }
    if (expected[YYSYMBOL_YYEOF]) {
        return "a declaration: rule, strategy, batch or fn";
    }
    if (expected[YYSYMBOL_NULL_]) {
        return expected[YYSYMBOL_IF] ? "an expression" : "a pattern";
    }
    ARRAY(const char *) names = {};
    for (int i = 0; i < count; i++) {
        bool is_a_name = expected[YYSYMBOL_LOWER] && tokens[i] >= YYSYMBOL_RULE && tokens[i] <= YYSYMBOL_NEVER;
        if (!is_a_name && is_worth_naming(tokens[i], expected)) {
            ADD(names, yysymbol_name(tokens[i]));
        }
    }
    Text text = text_make(parser->cx);
    for (size_t i = 0; i < names.count; i++) {
        text_add(&text, i == 0 ? "" : i + 1 < names.count ? ", " : " or ");
        text_add(&text, names.items[i]);
    }
    return text_string(&text);
}

/* For the habits of other languages. */
static const char *advice(const char *expected, const char *found) {
    static const struct {
        const char *found, *expected, *advice;
    } habits[] = {
        {"'='", "'=>'", "; '==' compares, and '=>' starts the result"},
        {"'if'", "'when'", "; a guard starts with 'when'"},
        {"'where'", "'when'", "; a guard starts with 'when'"},
        {"'AND'", "", "; write 'and'"},
        {"'OR'", "", "; write 'or'"},
    };
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        if (same(found, habits[i].found) && strstr(expected, habits[i].expected)) {
            return habits[i].advice;
        }
    }
    bool is_capital = found[0] == '\'' && found[1] >= 'A' && found[1] <= 'Z';
    return is_capital && strstr(expected, "a name") ? "; variables and functions start in lower case" : "";
}

static int yyreport_syntax_error(const yypcontext_t *context, void *, Parser *parser) {
    Span span = *yypcontext_location(context);
    const char *found = "the end of the file";
    if (yypcontext_token(context) != YYSYMBOL_YYEOF) {
        int length = (int)MIN(span.end - span.start, 40);
        found = string_format(parser->cx, "'%.*s'", length, parser->source->text + span.start);
    }
    const char *expected = expectation(parser, context);
    report_error(parser->compiler, span, "expected %s, but found %s%s", expected, found,
                 advice(expected, found));
    parser->failed_at = span.start;
    return 0;
}
