/* The tokens of SQL.
 *
 * Spark reserves almost no word, while an LR grammar needs to know which words are keywords. So the
 * scanner decides: a keyword of two words is one token, most others count only after an operand
 * (`a LIMIT 1`, but `SELECT limit`), the words of commands count only at the start, and any word
 * after a dot or AS is a name. */

%option reentrant bison-bridge bison-locations prefix="sql_yy" extra-type="Parser *"
%option full ecs 8bit case-insensitive never-interactive nodefault warn
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree

%{
#include "sql/grammar.h"
#include "types/characters.h"

#include <utf8proc.h>

enum { BYTE_ORDER_MARK = 0xFEFF };

#define YYSTYPE SQL_YYSTYPE
#define YYLTYPE Span
#define YY_DECL static int scan(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, yyscan_t yyscanner)
#define YY_FATAL_ERROR(message) \
    raise_error(yyget_extra(yyscanner)->cx, "INTERNAL_ERROR", "%s", message)

#define AFTER_OPERAND(token) (yyextra->after_operand ? (token) : TOKEN_NAME)
#define AFTER_LIKE(token) (yyextra->previous == TOKEN_LIKE ? (token) : TOKEN_NAME)
#define WITH_VALUE(member, value, token) (yylval->member = (value), (token))
#define REFUSE(feature) syntax_refuse(yyextra, matched_span(yyscanner), feature)
#define REFUSE_AFTER_OPERAND(feature) (yyextra->after_operand ? REFUSE(feature), 0 : TOKEN_NAME)
#define OPEN_COMMENT() \
    (yyextra->comment_depth = 1, yyextra->state_before_comment = YY_START, BEGIN(COMMENT))

static Span matched_span(yyscan_t scanner);
static bool takes_quantifier(int token);
static int values_or_name(const Parser *parser, bool row_follows);
static bool takes_type(int token);
%}

%s COMMAND
%x COMMENT REST AFTER_DOT

blank     [ \t\r\n\f\v]
gap       ({blank}|"--"[^\r\n]*[\r\n]|"/*"([^*]|"*"+[^*/])*"*"+"/")+
more      [\x80-\xBF]
wide      [\xC3-\xDF]{more}|[\xE0\xE1\xE3-\xEF]{more}{2}|[\xF0-\xF4]{more}{3}
word      ([a-z0-9_]|{wide})+
quoted    `([^`]|``)*`
end       [^a-z0-9_\x80-\xFF]
number    ([0-9]+"."?[0-9]*|"."[0-9]+)(e[-+]?[0-9]+)?
suffix    [lsydf]|bd
string    '([^'\\]|\\(.|\n)|'')*'|\"([^"\\]|\\(.|\n)|\"\")*\"|r'[^']*'|r\"[^"]*\"
unit      (year|month|week|day|hour|minute|(milli|micro)?second)s?
amount    ([-+]{blank}*)?({number}{gap}|'[^']*'|\"[^"]*\")
to_unit   {gap}to{gap}{unit}

ends_item    {gap}?","|{gap}from{end}
starts_row   {gap}([a-z0-9_`~]|[-+.][0-9.])|{gap}?[('"]
continues    as|is|and|or|(not{blank}+)?(in|between|[ir]?like)|div|asc|desc|nulls|when|then|else|end
follows_name {continues}|for|from|join|on|where|group|having|order|limit|union|intersect|except

%%

{blank}+|"--"[^\r\n]*                     { }
"/*"                                      { OPEN_COMMENT(); }
"/*+"                                     { if (yyextra->previous == TOKEN_SELECT ||
                                                yyextra->previous == TOKEN_HINT_CLOSE) {
                                                yyextra->in_hint = true;
                                                return TOKEN_HINT_OPEN;
                                            }
                                            OPEN_COMMENT(); }
"*/"                                      { if (yyextra->in_hint) {
                                                yyextra->in_hint = false;
                                                return TOKEN_HINT_CLOSE;
                                            }
                                            yyless(1);
                                            return yyextra->after_operand ? '*' : TOKEN_STAR; }
<COMMENT>{
"/*"                                      { yyextra->comment_depth++; }
"*/"                                      { if (--yyextra->comment_depth == 0) {
                                                BEGIN(yyextra->state_before_comment);
                                            } }
[^*/]+|[*/]                               { }
<<EOF>>                                   { raise_error_at(yyextra->cx,
                                                (Span){yylloc->end, yyextra->length},
                                                "UNCLOSED_BRACKETED_COMMENT",
                                                "Found an unclosed bracketed comment."); }
}

<REST>(.|\n)+                             { BEGIN(INITIAL); return TOKEN_TEXT; }

<AFTER_DOT>{
{blank}+                                  { }
{word}                                    { BEGIN(INITIAL); return TOKEN_NAME; }
.                                         { BEGIN(INITIAL); yyless(0); }
}

    /* ---- The words that open a command ---- */
<COMMAND>{
explain                                   { return TOKEN_EXPLAIN; }
set                                       { BEGIN(REST); return TOKEN_SET; }
reset                                     { BEGIN(REST); return TOKEN_RESET; }
create                                    { return TOKEN_CREATE; }
drop                                      { return TOKEN_DROP; }
or{gap}replace/{end}                      { return TOKEN_OR_REPLACE; }
global                                    { return TOKEN_GLOBAL; }
temp(orary)?                              { return TOKEN_TEMPORARY; }
external{gap}table/{end}                  { return TOKEN_TABLE; }
view                                      { return TOKEN_VIEW; }
index                                     { return TOKEN_INDEX; }
database|schema|namespace                 { return TOKEN_DATABASE; }
use({gap}(database|schema|namespace))?/{end} { return TOKEN_USE; }
truncate{gap}table/{end}                  { return TOKEN_TRUNCATE; }
cache{gap}(lazy{gap})?table/{end}         { return TOKEN_CACHE; }
uncache{gap}table/{end}                   { return TOKEN_UNCACHE; }
clear{gap}cache/{end}                     { return TOKEN_CLEAR_CACHE; }
refresh({gap}table)?/{end}                { return TOKEN_REFRESH; }
analyze{gap}table/{end}                   { return TOKEN_ANALYZE; }
show{gap}tables/{end}                     { return TOKEN_SHOW_TABLES; }
show{gap}views/{end}                      { return TOKEN_SHOW_VIEWS; }
show{gap}(database|schema|namespace)s/{end} { return TOKEN_SHOW_DATABASES; }
show{gap}((all|system){gap})?functions/{end} { return TOKEN_SHOW_FUNCTIONS; }
show{gap}columns/{end}                    { return TOKEN_SHOW_COLUMNS; }
desc(ribe)?({gap}(table|query))?/{end}    { return WITH_VALUE(flag, false, TOKEN_DESCRIBE); }
desc(ribe)?{gap}(table{gap})?(extended|formatted)/{end} {
                                            return WITH_VALUE(flag, true, TOKEN_DESCRIBE); }
}

    /* ---- What Spark has and planlab hasn't ---- */
<COMMAND>{
alter|update|delete|merge|replace         { REFUSE(nullptr); }
declare|execute|call|begin                { REFUSE(nullptr); }
load|msck|repair|add|list                 { REFUSE(nullptr); }
function|variable|procedure|materialized  { REFUSE(nullptr); }
comment{gap}on/{end}                      { REFUSE(nullptr); }
show{gap}(create|partitions|tblproperties|table|catalogs|current)/{end} { REFUSE(nullptr); }
desc(ribe)?{gap}(function|database|schema){blank}+/[a-z_`] { REFUSE("This kind of DESCRIBE"); }
}
repeatable/{gap}?"("{blank}*[0-9]         { return REFUSE_AFTER_OPERAND(nullptr); }
(primary|foreign){blank}+key/{end}        { if (!yyextra->in_query) {
                                                REFUSE(nullptr);
                                            }
                                            yyless(strlen("primary"));
                                            return TOKEN_NAME; }
clustered{gap}by/{end}                    { REFUSE(nullptr); }
collate/{gap}[a-z`]                       { return REFUSE_AFTER_OPERAND(nullptr); }
default/{gap}                             { return yyextra->in_query ? TOKEN_NAME
                                                : REFUSE_AFTER_OPERAND("A column's DEFAULT"); }
"->"                                      { REFUSE("A lambda function"); }
"|>"                                      { REFUSE("Pipe syntax"); }
"?"                                       { REFUSE("A parameter"); }
":"                                       { if (!yyextra->after_operand) {
                                                REFUSE("A parameter");
                                            }
                                            return ':'; }

    /* ---- The clauses of commands ---- */
insert{gap}into/{end}                     { return WITH_VALUE(flag, false, TOKEN_INSERT); }
insert{gap}overwrite/{end}                { return WITH_VALUE(flag, true, TOKEN_INSERT); }
if{gap}exists/{end}                       { return TOKEN_IF_EXISTS; }
if{gap}not{gap}exists/{end}               { return TOKEN_IF_NOT_EXISTS; }
partitioned{gap}by/{end}                  { return TOKEN_PARTITIONED_BY; }
by{gap}name/{end}                         { return TOKEN_BY_NAME; }
compute{gap}statistics({gap}noscan)?/{end} { return TOKEN_COMPUTE_STATISTICS; }
for{gap}columns/{end}                     { if (!yyextra->in_query) {
                                                return TOKEN_FOR_COLUMNS;
                                            }
                                            yyless(strlen("for"));
                                            return TOKEN_FOR; }
for{gap}all{gap}columns/{end}             { return TOKEN_FOR_ALL_COLUMNS; }
options/{gap}?"("                         { return AFTER_OPERAND(TOKEN_OPTIONS); }
tblproperties/{gap}?"("                   { return AFTER_OPERAND(TOKEN_TBLPROPERTIES); }
partition/{gap}?"("                       { return AFTER_OPERAND(TOKEN_PARTITION); }
location/{gap}?['"]                       { return AFTER_OPERAND(TOKEN_LOCATION); }
comment/{gap}?['"]                        { return AFTER_OPERAND(TOKEN_COMMENT); }

    /* ---- Reserved words ---- */
and                                       { return TOKEN_AND; }
as                                        { return TOKEN_AS; }
case                                      { return TOKEN_CASE; }
distinct                                  { return TOKEN_DISTINCT; }
else                                      { return TOKEN_ELSE; }
false                                     { return TOKEN_FALSE; }
from                                      { return TOKEN_FROM; }
lateral                                   { return TOKEN_LATERAL; }
not|"!"                                   { return TOKEN_NOT; }
null                                      { return TOKEN_NULL; }
or                                        { return TOKEN_OR; }
select                                    { return TOKEN_SELECT; }
table                                     { return TOKEN_TABLE; }
then                                      { return TOKEN_THEN; }
true                                      { return TOKEN_TRUE; }
union                                     { return TOKEN_UNION; }
intersect                                 { return TOKEN_INTERSECT; }
except                                    { return yyextra->previous == TOKEN_STAR
                                                ? TOKEN_EXCEPT_COLUMNS : TOKEN_EXCEPT; }
when                                      { return TOKEN_WHEN; }
where                                     { return TOKEN_WHERE; }
with                                      { return WITH_VALUE(flag, false, TOKEN_WITH); }
with{gap}recursive/{end}                  { return WITH_VALUE(flag, true, TOKEN_WITH); }

    /* ---- Keywords only after an operand ---- */
asc                                       { return AFTER_OPERAND(TOKEN_ASC); }
desc                                      { return AFTER_OPERAND(TOKEN_DESC); }
between                                   { return AFTER_OPERAND(TOKEN_BETWEEN); }
div                                       { return AFTER_OPERAND(TOKEN_DIV); }
escape/{gap}?['"]                         { return AFTER_OPERAND(TOKEN_ESCAPE); }
filter/{gap}?"("                          { return AFTER_OPERAND(TOKEN_FILTER); }
following                                 { return AFTER_OPERAND(TOKEN_FOLLOWING); }
for                                       { return AFTER_OPERAND(TOKEN_FOR); }
having                                    { return AFTER_OPERAND(TOKEN_HAVING); }
in                                        { return AFTER_OPERAND(TOKEN_IN); }
is                                        { return AFTER_OPERAND(TOKEN_IS); }
like                                      { return WITH_VALUE(name, "like", AFTER_OPERAND(TOKEN_LIKE)); }
ilike                                     { return WITH_VALUE(name, "ilike", AFTER_OPERAND(TOKEN_LIKE)); }
rlike|regexp                              { return WITH_VALUE(name, "rlike", AFTER_OPERAND(TOKEN_LIKE)); }
limit                                     { return AFTER_OPERAND(TOKEN_LIMIT); }
minus                                     { return AFTER_OPERAND(TOKEN_EXCEPT); }
natural                                   { return AFTER_OPERAND(TOKEN_NATURAL); }
offset                                    { return AFTER_OPERAND(TOKEN_OFFSET); }
on                                        { return AFTER_OPERAND(TOKEN_ON); }
over                                      { return AFTER_OPERAND(TOKEN_OVER); }
pivot/{gap}?"("                           { return AFTER_OPERAND(TOKEN_PIVOT); }
unpivot/{gap}?"("                         { return WITH_VALUE(flag, false, AFTER_OPERAND(TOKEN_UNPIVOT)); }
tablesample/{gap}?"("                     { return AFTER_OPERAND(TOKEN_TABLESAMPLE); }
placing                                   { return AFTER_OPERAND(TOKEN_PLACING); }
preceding                                 { return AFTER_OPERAND(TOKEN_PRECEDING); }
using                                     { return AFTER_OPERAND(TOKEN_USING); }
window/{gap}({word}|{quoted}){gap}as{end} { return AFTER_OPERAND(TOKEN_WINDOW); }

    /* ---- Keywords only among certain neighbours ---- */
all                                       { return takes_quantifier(yyextra->previous) ? TOKEN_ALL : TOKEN_NAME; }
all/{gap}?([,).=<>\[]|(from|as){end})     { return TOKEN_NAME; }
end                                       { return yyextra->case_depth ? AFTER_OPERAND(TOKEN_END) : TOKEN_NAME; }
limit/{ends_item}                         { return TOKEN_NAME; }
offset/{ends_item}                        { return TOKEN_NAME; }
values                                    { return values_or_name(yyextra, false); }
values/{starts_row}                       { return values_or_name(yyextra, true); }
values/{gap}{follows_name}{end}           { return values_or_name(yyextra, false); }
any|some                                  { return AFTER_LIKE(TOKEN_ANY); }
exists/{gap}?"("                          { return TOKEN_EXISTS; }
position/{gap}?"("                        { return TOKEN_POSITION; }
rows                                      { return TOKEN_ROWS; }
range                                     { return TOKEN_RANGE; }
trim{gap}?"("{gap}?both/{end}             { return WITH_VALUE(name, "trim", TOKEN_TRIM_OPEN); }
trim{gap}?"("{gap}?leading/{end}          { return WITH_VALUE(name, "ltrim", TOKEN_TRIM_OPEN); }
trim{gap}?"("{gap}?trailing/{end}         { return WITH_VALUE(name, "rtrim", TOKEN_TRIM_OPEN); }

    /* ---- Phrases ---- */
((inner|cross){gap})?join/{end}           { return WITH_VALUE(join_kind, JOIN_KIND_INNER, TOKEN_JOIN); }
left{gap}(outer{gap})?join/{end}          { return WITH_VALUE(join_kind, JOIN_KIND_LEFT_OUTER, TOKEN_JOIN); }
right{gap}(outer{gap})?join/{end}         { return WITH_VALUE(join_kind, JOIN_KIND_RIGHT_OUTER, TOKEN_JOIN); }
full{gap}(outer{gap})?join/{end}          { return WITH_VALUE(join_kind, JOIN_KIND_FULL_OUTER, TOKEN_JOIN); }
(left{gap})?semi{gap}join/{end}           { return WITH_VALUE(join_kind, JOIN_KIND_LEFT_SEMI, TOKEN_JOIN); }
(left{gap})?anti{gap}join/{end}           { return WITH_VALUE(join_kind, JOIN_KIND_LEFT_ANTI, TOKEN_JOIN); }
lateral{gap}view/{end}                    { return WITH_VALUE(flag, false, TOKEN_LATERAL_VIEW); }
lateral{gap}view{gap}outer/{end}          { return WITH_VALUE(flag, true, TOKEN_LATERAL_VIEW); }
unpivot{gap}exclude{gap}nulls/{end}       { return WITH_VALUE(flag, false, TOKEN_UNPIVOT); }
unpivot{gap}include{gap}nulls/{end}       { return WITH_VALUE(flag, true, TOKEN_UNPIVOT); }
group{gap}by/{end}                        { return TOKEN_GROUP_BY; }
within{gap}group{blank}*/"("              { return TOKEN_WITHIN_GROUP; }
grouping{gap}sets/{end}                   { return TOKEN_GROUPING_SETS; }
with{gap}(rollup|cube)/{end}              { if (!yyextra->after_operand || !yyextra->in_query) {
                                                yyless(strlen("with")); /* it names a CTE */
                                                return WITH_VALUE(flag, false, TOKEN_WITH);
                                            }
                                            bool is_cube = (yytext[yyleng - 1] | 0x20) == 'e';
                                            return WITH_VALUE(name, is_cube ? "cube" : "rollup",
                                                              TOKEN_WITH_GROUPING); }
(order|sort){gap}by/{end}                 { return TOKEN_ORDER_BY; }
cluster{gap}by/{end}                      { return TOKEN_CLUSTER_BY; }
(partition|distribute){gap}by/{end}       { return TOKEN_PARTITION_BY; }
limit{gap}all/{end}                       { return TOKEN_LIMIT_ALL; }
nulls{gap}first/{end}                     { return WITH_VALUE(flag, true, TOKEN_NULLS_ORDER); }
nulls{gap}last/{end}                      { return WITH_VALUE(flag, false, TOKEN_NULLS_ORDER); }
ignore{gap}nulls/{end}                    { return WITH_VALUE(flag, true, TOKEN_NULL_TREATMENT); }
respect{gap}nulls/{end}                   { return WITH_VALUE(flag, false, TOKEN_NULL_TREATMENT); }
unbounded{gap}preceding/{end}             { return WITH_VALUE(bound, BOUND_KIND_UNBOUNDED_PRECEDING, TOKEN_FIXED_BOUND); }
unbounded{gap}following/{end}             { return WITH_VALUE(bound, BOUND_KIND_UNBOUNDED_FOLLOWING, TOKEN_FIXED_BOUND); }
current{gap}row/{end}                     { return WITH_VALUE(bound, BOUND_KIND_CURRENT_ROW, TOKEN_FIXED_BOUND); }

    /* ---- Literals and names ---- */
interval({gap}?{amount}{gap}?{unit})+{to_unit}?/{end} { return TOKEN_INTERVAL; }
interval{gap}{unit}{to_unit}?/{end}    { return TOKEN_INTERVAL_TYPE; }
timestamp{gap}without{gap}time{gap}zone/{end} { return TOKEN_TIMESTAMP_NTZ; }
{number}{suffix}?                         { if (yytext[0] != '.' || yyextra->previous != TOKEN_NAME) {
                                                return TOKEN_NUMBER;
                                            }
                                            yyless(1); /* `t.1st` names a column */
                                            return '.'; }
"-"{blank}*{number}{suffix}?              { if (!yyextra->after_operand) {
                                                return TOKEN_NUMBER;
                                            }
                                            yyless(1);
                                            return '-'; }
{string}                                  { return TOKEN_STRING; }
{word}|{quoted}                           { return TOKEN_NAME; }

    /* ---- Operators ---- */
array{blank}*"<"                          { if (yyextra->in_query && !takes_type(yyextra->previous)) {
                                                yyless(strlen("array"));
                                                return TOKEN_NAME;
                                            }
                                            yyextra->type_depth++;
                                            return TOKEN_ARRAY_OPEN; }
">"|">="|">>"|">>>"                       { if (yyextra->type_depth > 0) {
                                                yyextra->type_depth--;
                                                yyless(1);
                                                return TOKEN_ARRAY_CLOSE;
                                            }
                                            return yyleng == 1 ? '>' : yytext[1] == '=' ? TOKEN_AT_LEAST
                                                 : yyleng == 2 ? TOKEN_SHIFT_RIGHT : TOKEN_SHIFT_UNSIGNED; }
"!<"                                      { return TOKEN_AT_LEAST; }
"<="|"!>"                                 { return TOKEN_AT_MOST; }
"=="                                      { return '='; }
"<>"|"!="                                 { return TOKEN_UNEQUAL; }
"<=>"                                     { return TOKEN_SAME; }
"<<"                                      { return TOKEN_SHIFT_LEFT; }
"||"                                      { return TOKEN_CONCAT; }
"::"                                      { return TOKEN_DOUBLE_COLON; }
"=>"                                      { return TOKEN_ARROW; }
"*"                                       { return yyextra->after_operand ? '*' : TOKEN_STAR; }
[-+/%&|^~=<(),.;\[\]]                     { return yytext[0]; }
[\xC0-\xFF]{more}*|.                      { return TOKEN_SQL_YYUNDEF; }

%%

static Span matched_span(yyscan_t scanner) {
    struct yyguts_t *yyg = scanner;
    size_t start = yytext - yyextra->buffer;
    return (Span){MIN(start, yyextra->length), MIN(start + yyleng, yyextra->length)};
}

static bool takes_quantifier(int token) {
    return token == TOKEN_SELECT || token == TOKEN_HINT_CLOSE || token == '(' ||
           token == TOKEN_UNION || token == TOKEN_INTERSECT || token == TOKEN_EXCEPT ||
           token == TOKEN_LIKE;
}

/* VALUES is a keyword where a query must start. Where one may, it depends on what follows. */
static int values_or_name(const Parser *parser, bool row_follows) {
    int if_row = row_follows ? TOKEN_VALUES : TOKEN_NAME;
    switch (parser->previous) {
    case TOKEN_UNION:
    case TOKEN_INTERSECT:
    case TOKEN_EXCEPT:
        return TOKEN_VALUES;
    case '(':
    case TOKEN_FROM:
    case TOKEN_JOIN:
    case TOKEN_LATERAL:
    case TOKEN_ALL:
    case TOKEN_DISTINCT:
        return if_row;
    case ',': /* before the query, it stands between columns */
        return parser->in_query ? if_row : TOKEN_NAME;
    case ')':
    case TOKEN_NAME:
    case TOKEN_BY_NAME:
        return parser->in_query ? if_row : TOKEN_VALUES;
    default:
        return parser->in_query ? TOKEN_NAME : TOKEN_VALUES;
    }
}

static bool takes_type(int token) {
    return token == TOKEN_AS || token == TOKEN_DOUBLE_COLON || token == TOKEN_ARRAY_OPEN;
}

static bool ends_operand(int token) {
    return token == ')' || token == ']' || (token >= TOKEN_NAME && token <= TOKEN_SHOW_COLUMNS);
}

static bool opens_command(int token) {
    return token == TOKEN_NAME || (token >= TOKEN_EXPLAIN && token <= TOKEN_TEMPORARY);
}

static bool opens_query(int token) { return token >= TOKEN_SELECT && token <= TOKEN_WITH; }

static bool is_word(const char *text) {
    return (text[0] | 0x20) >= 'a' && !text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                                        "abcdefghijklmnopqrstuvwxyz")];
}

int sql_yylex(YYSTYPE *value, Span *span, Parser *parser) {
    if (!parser->previous) {
        *span = (Span){0, 0};
        return parser->previous = TOKEN_GOAL_STATEMENT + parser->goal;
    }
    struct yyguts_t *yyg = parser->scanner;
    int token = scan(value, span, yyg);
    *span = token ? matched_span(yyg) : (Span){parser->length, parser->length};

    bool wants_name = parser->previous == TOKEN_AS && parser->in_query;
    if (wants_name && token && token != TOKEN_NAME && is_word(yytext)) {
        token = TOKEN_NAME;
    }
    if (token == TOKEN_NAME) {
        value->name = yytext[0] == '`' ? syntax_quoted_name(parser, *span)
                                       : string_copy_bytes(parser->cx, yytext, yyleng);
    }
    if (token == '.') {
        BEGIN(AFTER_DOT);
    } else if (YY_START == COMMAND && !opens_command(token)) {
        BEGIN(INITIAL);
    }
    if (token == TOKEN_FROM && parser->previous == ',') {
        raise_error_at(parser->cx, *span, "TRAILING_COMMA_IN_SELECT",
                       "A comma stands before FROM. Remove it, or add an item.");
    }
    parser->case_depth += (token == TOKEN_CASE) - (token == TOKEN_END);
    parser->in_query |= opens_query(token);
    if (token != TOKEN_NOT) { /* in `a NOT LIKE b`, LIKE still follows an operand */
        parser->after_operand = ends_operand(token);
    }
    return parser->previous = token;
}

/* Text pasted from a page may hold Unicode's other spaces. Each becomes as many plain ones as it has
 * bytes, so no offset moves; strings and quoted names are read from the original text. */
static void blank_out_wide_spaces(char *text, size_t length) {
    for (size_t at = 0, size = 1; at < length; at += size, size = 1) {
        if (text[at] & 0x80) {
            int32_t code = 0;
            size = decode_character(text + at, length - at, &code);
            utf8proc_category_t category = utf8proc_category(code);
            if ((category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP) ||
                code == BYTE_ORDER_MARK) {
                memset(text + at, ' ', size);
            }
        }
    }
}

void parser_run(Parser *parser) {
    /* The line break lets the last word match a rule that looks ahead; flex wants the two zeros. */
    char *buffer = allocate(parser->cx, parser->length + 3);
    memcpy(buffer, parser->text, parser->length);
    memcpy(buffer + parser->length, "\n\0", 3);
    parser->is_beyond_ascii = !bytes_are_ascii(buffer, parser->length);
    if (parser->is_beyond_ascii) {
        blank_out_wide_spaces(buffer, parser->length);
    }
    parser->buffer = buffer;

    yylex_init_extra(parser, &parser->scanner);
    struct yyguts_t *yyg = parser->scanner;
    yy_scan_buffer(buffer, parser->length + 3, yyg);
    BEGIN(parser->goal == GOAL_STATEMENT ? COMMAND : INITIAL);
    parser->in_query = parser->goal == GOAL_EXPRESSION;
    sql_yyparse(parser);
}

/* The scanner's memory is in the arena, so an error can unwind through it. With one buffer that is
 * never refilled, nothing grows. */
void *yyalloc(yy_size_t size, yyscan_t scanner) { return allocate(yyget_extra(scanner)->cx, size); }
void *yyrealloc(void *old, yy_size_t size, yyscan_t scanner) { return nullptr; }
void yyfree(void *old, yyscan_t scanner) {}
