/* The words of the rule language. */
%top{
#include "grammar.h"
}
%{
#define YYSTYPE RULESTYPE
#define YYLTYPE Span

#define YY_USER_ACTION                                                                             \
    *yylloc = (Span){yyextra->offset, yyextra->offset + (uint32_t)yyleng};                         \
    yyextra->offset = yylloc->end;

#define WORD(token)                                                                                \
    yylval->name = (Name){string_copy_bytes(yyextra->cx, yytext, (size_t)yyleng), *yylloc};        \
    return token

#define MISTAKE(...)                                                                               \
    report_error(yyextra->compiler, *yylloc, __VA_ARGS__);                                         \
    yyextra->failed_at = yylloc->end;                                                              \
    return RULEerror
%}

%option reentrant bison-bridge bison-locations prefix="rule" extra-type="Parser *"
%option noyywrap nounput noinput nodefault never-interactive 8bit warn

%%

[ \t\r\n\f]+|#.*|\xC2\xA0 ;

let   return LET;
when  return WHEN;
if    return IF;
then  return THEN;
else  return ELSE;
for   return FOR;
in    return IN;
is    return IS;
and   return AND;
or    return OR;
not   return NOT;
null  return NULL_;
true|false  WORD(BOOL);

rule         WORD(RULE);
strategy     WORD(STRATEGY);
required     WORD(REQUIRED);
extern       WORD(EXTERN);
batch        WORD(BATCH);
fn           WORD(FN);
node         WORD(NODE);
family       WORD(FAMILY);
enum         WORD(ENUM);
opaque       WORD(OPAQUE);
property     WORD(PROPERTY);
commutative  WORD(COMMUTATIVE);
unresolved   WORD(UNRESOLVED);
label        WORD(LABEL);
shows        WORD(SHOWS);
before       WORD(BEFORE);
after        WORD(AFTER);
once         WORD(ONCE);
fixpoint     WORD(FIXPOINT);
bottom_up    WORD(BOTTOM_UP);
top_down     WORD(TOP_DOWN);
repeats      WORD(REPEATS);
example      WORD(EXAMPLE);
never        WORD(NEVER);

_                       return '_';
[a-z_][A-Za-z0-9_]*     WORD(LOWER);
[A-Z][A-Za-z0-9_]*      WORD(CAPITAL);
[0-9]+                  WORD(INTEGER);
[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?  WORD(REAL);

\"([^"\\]|\\.)*\" {
    yylval->name = (Name){unquote(yyextra, *yylloc), *yylloc};
    yyextra->failed_at = yylloc->end;
    return yylval->name.text ? STRING : RULEerror;
}
\"  { MISTAKE("this string has no closing quote"); }

"=>"   return ARROW;
"..."  return ELLIPSIS;
"=="|"!="|"<="|">="|"<"|">"  WORD(COMPARE);
[-+*/%()\[\]{},:=@|.]  return yytext[0];

"&&"       { MISTAKE("unexpected '&&'; write 'and'"); }
"||"       { MISTAKE("unexpected '||'; write 'or'"); }
"!"        { MISTAKE("unexpected '!'; write 'not'"); }
"->"       { MISTAKE("unexpected '->'; write '=>'"); }
"//"|"/*"  { MISTAKE("unexpected '%s'; a comment starts with '#'", yytext); }
'|\xE2\x80[\x98\x99\x9C\x9D]  { MISTAKE("unexpected %s; a string stands in plain double quotes", yytext); }
.[\x80-\xBF]*  { MISTAKE("unexpected '%s'", yytext); }

<<EOF>> {
    /* The end of the last line that has text, so that a message has something to show. */
    uint32_t end = yyextra->offset;
    while (end > 0 && strchr(" \t\r\n", yyextra->source->text[end - 1])) {
        end--;
    }
    *yylloc = (Span){end, end + 1};
    return RULEEOF;
}

%%

bool parse_declarations(Parser *parser) {
    yyscan_t scanner = nullptr;
    if (rulelex_init_extra(parser, &scanner) != 0) {
        raise_error(parser->cx, "OUT_OF_MEMORY", "There is no memory to read rules with.");
    }
    rule_scan_bytes(parser->source->text + parser->offset,
                    (int)(parser->source->length - parser->offset), scanner);
    int status = ruleparse(scanner, parser);
    rulelex_destroy(scanner);
    return status == 0;
}
