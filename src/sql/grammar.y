/* The grammar of Spark SQL. scanner.l decides which words are keywords, and actions.c builds the
 * nodes that take more than a line. Its parts, in order: statements, columns and types, queries,
 * SELECT, FROM, expressions, calls, windows, names and literals. */

%require "3.8"
%define api.prefix {sql_yy}
%define api.token.prefix {TOKEN_}
%define api.pure full
%define api.location.type {Span}
%locations
%param {Parser *parser}
%expect 0

%code requires {
#include "sql/syntax.h"
}

%code provides {
int sql_yylex(SQL_YYSTYPE *value, Span *span, Parser *parser);
}

%code {
/* New nodes take the span of the text that is being reduced. */
#define YYLLOC_DEFAULT(result, parts, count)                                                       \
    do {                                                                                           \
        (result).start = (count) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end;              \
        (result).end = YYRHSLOC(parts, count).end;                                                 \
        parser->cx->span = parser->imposed_span.end ? parser->imposed_span : (result);             \
    } while (0)

/* The stacks grow in the arena, so an error can unwind through the parser. */
#define YYMALLOC(size) allocate(parser->cx, size)
#define YYFREE(stack) (void)(stack)
#define YYMAXDEPTH 10000

#define CX (parser->cx)
#define STATEMENT (parser->statement)
#define START(list, item) do { memset(&(list), 0, sizeof(list)); PUSH(CX, list, item); } while (0)
#define APPEND(list, from, item) do { (list) = (from); PUSH(CX, list, item); } while (0)
#define LIST(builder) node_list(builder)
#define KEYS(builder) syntax_flat_keys(parser, LIST(builder))
#define FUNCTION(name, ...) make_unresolved_function(CX, name, NODES(CX, __VA_ARGS__))
#define NOT_IF(negated, test) syntax_negate_if(parser, negated, test)
#define QUERY(branches) syntax_query(parser, branches)
#define OPERATOR(function, ...) syntax_operator(parser, function, NODES(CX, __VA_ARGS__))
#define NO_NAMES ((StringList){nullptr, 0})
#define AFTER_INTERVAL(span) parser->buffer + (span).start + 8, (span).end - (span).start - 8

static void sql_yyerror(const Span *span, Parser *parser, const char *message) {
    if (strcmp(message, "memory exhausted") == 0) {
        raise_error_at(CX, *span, "TOO_DEEPLY_NESTED", "The statement is nested too deeply.");
    }
    syntax_error(parser, *span);
}
}

%union {
    Node *node;
    NodeList list;
    NodeBuilder nodes;
    const char *name;
    Names names;
    Text string;
    bool flag;
    Type type;
    JoinKind join_kind;
    BoundKind bound;
    FrameUnit unit;
    TableAlias alias;
    JoinStep *join;
    Select *select;
    Branches branches;
    Limits limits;
    ColumnDefinition column;
    ColumnDefinitions columns;
    StatementOption option;
}

/* The scanner tests ranges of tokens, so the order within these four groups matters. */

/* One of these comes first, and says what to parse. */
%token GOAL_STATEMENT GOAL_EXPRESSION GOAL_TYPE GOAL_SCHEMA

/* Those that end an operand. */
%token <name> NAME WITH_GROUPING
%token <flag> NULLS_ORDER NULL_TREATMENT
%token NUMBER STRING INTERVAL INTERVAL_TYPE TIMESTAMP_NTZ ARRAY_CLOSE STAR NULL TRUE FALSE END
%token ASC DESC ROWS RANGE LIMIT_ALL
%token SHOW_TABLES SHOW_VIEWS SHOW_DATABASES SHOW_FUNCTIONS SHOW_COLUMNS

/* Those after which the words of commands are still keywords. */
%token EXPLAIN CREATE DROP OR_REPLACE GLOBAL TEMPORARY

/* Those that open a query. */
%token SELECT FROM VALUES
%token <flag> WITH

%token <flag> DESCRIBE INSERT LATERAL_VIEW UNPIVOT
%token <name> LIKE TRIM_OPEN
%token <join_kind> JOIN
%token <bound> FIXED_BOUND
%token ALL ANALYZE AND ANY ARRAY_OPEN ARROW AS AT_LEAST AT_MOST BETWEEN BY_NAME CACHE CASE CLEAR_CACHE
%token CLUSTER_BY COMMENT COMPUTE_STATISTICS CONCAT DATABASE DISTINCT DIV DOUBLE_COLON ELSE ESCAPE EXCEPT
%token EXCEPT_COLUMNS EXISTS FILTER FOLLOWING FOR FOR_ALL_COLUMNS FOR_COLUMNS GROUPING_SETS GROUP_BY
%token HAVING HINT_CLOSE HINT_OPEN IF_EXISTS IF_NOT_EXISTS IN INDEX INTERSECT IS LATERAL LIMIT
%token LOCATION NATURAL NOT OFFSET ON OPTIONS OR ORDER_BY OVER PARTITION PARTITIONED_BY PARTITION_BY
%token PIVOT PLACING POSITION PRECEDING REFRESH RESET SAME SET SHIFT_LEFT SHIFT_RIGHT SHIFT_UNSIGNED TABLE
%token TABLESAMPLE TBLPROPERTIES TEXT THEN TRUNCATE UNCACHE UNEQUAL UNION USE USING VIEW WHEN WHERE
%token WINDOW WITHIN_GROUP

%type <node> query bare_query parenthesized_query organized_query ordered_query distributed_query
%type <node> limit definition select item star where having window_definition hint
%type <node> from from_list relation aliased_relation nested_relation joined_relations
%type <node> table table_function inline_table generator sample reshaping named_item unpivot_source
%type <nodes> named_items unpivot_sources
%type <node> expression conjunction predicate value primary literal argument tuple_item attribute
%type <node> call plain_call filter window frame_bound sort_item branch operand otherwise
%type <list> group_by windows optional_arguments partition_by order_by frame
%type <nodes> definitions items expressions arguments tuple_items attributes sort_items branches
%type <nodes> and_chain or_chain hints hint_list window_definitions numbers partition_values
%type <branches> term compound_term
%type <limits> limits
%type <select> select_list
%type <join> join join_condition
%type <flag> lateral
%type <alias> alias optional_alias view_alias
%type <name> name optional_name alias_name text option_key option_value
%type <names> names commented_names qualified_name name_or_names
%type <string> string
%type <flag> distinct all not ascending null_treatment constraints
%type <unit> frame_unit
%type <type> type
%type <column> column
%type <columns> columns
%type <option> option

/* A closing parenthesis belongs to a query if it can, a comma to the rows of VALUES, and IGNORE
 * NULLS to the call before it. */
%precedence SHORTER
%precedence ')' ',' NULL_TREATMENT

%left UNION EXCEPT
%left INTERSECT

%left '=' UNEQUAL SAME '<' '>' AT_MOST AT_LEAST
%left '|'
%left '^'
%left '&'
%left SHIFT_LEFT SHIFT_RIGHT SHIFT_UNSIGNED
%left '+' '-' CONCAT
%left '*' '/' '%' DIV
%precedence UNARY

%%

goal:
  GOAL_STATEMENT semicolons
| GOAL_STATEMENT statement semicolons
| GOAL_EXPRESSION item                  { parser->expression = $item; }
| GOAL_TYPE type                        { parser->type = $type; }
| GOAL_SCHEMA columns                   { STATEMENT->columns = $columns; }
;

semicolons: %empty | semicolons ';';

/* ---- Statements ---- */

statement:
  command
| EXPLAIN command                       { syntax_explain(parser, "simple", @EXPLAIN); }
| EXPLAIN NAME command                  { syntax_explain(parser, $NAME, @NAME); }
| EXPLAIN NAME[word] NAME[mode] command
    { syntax_expect(parser, $word, "mode", @word); syntax_explain(parser, $mode, @mode); }
;

command:
  body                                  { STATEMENT->kind = STATEMENT_QUERY; }
| insert
| WITH definitions insert
    { STATEMENT->query = make_unresolved_with(CX, $WITH, LIST($definitions), STATEMENT->query); }
| SET TEXT
    { STATEMENT->kind = STATEMENT_SET; syntax_setting(parser, @TEXT); }
| RESET TEXT
    { STATEMENT->kind = STATEMENT_RESET; syntax_setting(parser, @TEXT); }
| CREATE create_flags VIEW if_not_exists target optional_columns create_clauses optional_body
    { syntax_create(parser, STATEMENT_CREATE_VIEW, yylloc); }
| CREATE create_flags TABLE if_not_exists target optional_columns create_clauses optional_body
    { syntax_create(parser, STATEMENT_CREATE_TABLE, yylloc); }
| CREATE create_flags TABLE if_not_exists target LIKE
    { syntax_refuse(parser, @LIKE, "CREATE TABLE ... LIKE"); }
| CREATE DATABASE if_not_exists target optional_comment
    { STATEMENT->kind = STATEMENT_CREATE_DATABASE; }
| CREATE INDEX if_not_exists name ON optional_table target column_names
    { STATEMENT->kind = STATEMENT_CREATE_INDEX; STATEMENT->index = $name; }
| DROP TABLE if_exists target purge     { STATEMENT->kind = STATEMENT_DROP_TABLE; }
| DROP VIEW if_exists target            { STATEMENT->kind = STATEMENT_DROP_VIEW; }
| DROP DATABASE if_exists target drop_behavior
    { STATEMENT->kind = STATEMENT_DROP_DATABASE; }
| DROP INDEX if_exists name index_table
    { STATEMENT->kind = STATEMENT_DROP_INDEX; STATEMENT->index = $name; }
| TRUNCATE target                       { STATEMENT->kind = STATEMENT_TRUNCATE; }
| USE target                            { STATEMENT->kind = STATEMENT_USE; }
| CACHE target cache_options cache_body { STATEMENT->kind = STATEMENT_CACHE; }
| UNCACHE if_exists target              { STATEMENT->kind = STATEMENT_UNCACHE; }
| CLEAR_CACHE                           { STATEMENT->kind = STATEMENT_UNCACHE; }
| REFRESH target                        { STATEMENT->kind = STATEMENT_REFRESH; }
| SHOW_TABLES in_database pattern       { STATEMENT->kind = STATEMENT_SHOW_TABLES; }
| SHOW_VIEWS in_database pattern        { STATEMENT->kind = STATEMENT_SHOW_VIEWS; }
| SHOW_DATABASES pattern                { STATEMENT->kind = STATEMENT_SHOW_DATABASES; }
| SHOW_FUNCTIONS pattern                { STATEMENT->kind = STATEMENT_SHOW_FUNCTIONS; }
| SHOW_COLUMNS from_or_in target columns_in
    { STATEMENT->kind = STATEMENT_SHOW_COLUMNS; }
| DESCRIBE target
    { STATEMENT->kind = STATEMENT_DESCRIBE_TABLE; STATEMENT->extended = $DESCRIBE; }
| DESCRIBE body                         { STATEMENT->kind = STATEMENT_DESCRIBE_QUERY; }
| ANALYZE target statistics             { STATEMENT->kind = STATEMENT_ANALYZE; }
;

insert:
  INSERT optional_table target partition insert_columns body
    { STATEMENT->kind = STATEMENT_INSERT; STATEMENT->overwrite = $INSERT; }
| INSERT optional_table target partition body
    { STATEMENT->kind = STATEMENT_INSERT; STATEMENT->overwrite = $INSERT; }
;

insert_columns: column_names | BY_NAME  { STATEMENT->by_name = true; };
column_names: '(' commented_names ')'   { STATEMENT->column_names = names_list($commented_names); };

commented_names:
  name optional_comment                 { START($$, $name); }
| commented_names[list] ',' name optional_comment
    { APPEND($$, $list, $name); }
;

partition:
  %empty
| PARTITION '(' partition_values ')'    { STATEMENT->partition = LIST($partition_values); }
;

/* A column with no value is filled from the query, like any other. */
partition_values:
  name                                  { $$ = (NodeBuilder){}; }
| name '=' value                        { START($$, syntax_named(parser, $value, $name)); }
| partition_values[list] ',' name       { $$ = $list; }
| partition_values[list] ',' name '=' value
    { APPEND($$, $list, syntax_named(parser, $value, $name)); }
;

target:
  qualified_name
    { STATEMENT->name = names_list($qualified_name); STATEMENT->name_span = @$; }
;

body:
  query
    { STATEMENT->query = $query;
      STATEMENT->query_span = @$;
      STATEMENT->query_text = syntax_text(parser, @$); }
;

optional_body: %empty | AS body;
cache_body: optional_body | body;
cache_options: %empty | OPTIONS '(' ignored_options ')';
optional_table: %empty | TABLE;
optional_comment: %empty | COMMENT STRING;
index_table: %empty | ON optional_table target;
if_exists: %empty | IF_EXISTS           { STATEMENT->if_exists = true; };
if_not_exists: %empty | IF_NOT_EXISTS   { STATEMENT->if_not_exists = true; };
from_or_in: FROM | IN;
in_database: %empty | from_or_in target;
columns_in: %empty | from_or_in name    { syntax_columns_in(parser, $name); };
purge: %empty | NAME                    { syntax_expect(parser, $NAME, "purge", @NAME); };

pattern:
  %empty
| text                                  { STATEMENT->pattern = $text; }
| LIKE text                             { STATEMENT->pattern = $text; }
;

drop_behavior:
  %empty
| NAME
    { STATEMENT->cascade = !names_equal($NAME, "restrict");
      syntax_expect(parser, $NAME, STATEMENT->cascade ? "cascade" : $NAME, @NAME); }
;

statistics:
  %empty
| COMPUTE_STATISTICS
| COMPUTE_STATISTICS FOR_ALL_COLUMNS
| COMPUTE_STATISTICS FOR_COLUMNS names  { STATEMENT->column_names = names_list($names); }
;

create_flags: or_replace lifetime;
or_replace: %empty | OR_REPLACE         { STATEMENT->replace = true; };

lifetime:
  %empty
| TEMPORARY                             { STATEMENT->temporary = true; }
| GLOBAL TEMPORARY                      { STATEMENT->temporary = STATEMENT->global = true; }
;

create_clauses: %empty | create_clauses create_clause;

create_clause:
  USING name                            { STATEMENT->format = syntax_lower(parser, $name); }
| OPTIONS '(' kept_options ')'
| LOCATION text
    { PUSH(CX, STATEMENT->options, (StatementOption){"path", $text}); }
| PARTITIONED_BY '(' names ')'          { STATEMENT->partitioned_by = names_list($names); }
| PARTITIONED_BY '(' columns ')'        { syntax_partition_columns(parser, $columns); }
| COMMENT STRING
| TBLPROPERTIES '(' ignored_options ')'
;

kept_options:
  option                                { PUSH(CX, STATEMENT->options, $option); }
| kept_options ',' option               { PUSH(CX, STATEMENT->options, $option); }
;

ignored_options: option | ignored_options ',' option;

option:
  option_key option_value               { $$ = (StatementOption){$option_key, $option_value}; }
| option_key '=' option_value           { $$ = (StatementOption){$option_key, $option_value}; }
;

option_key:
  text
| name
| option_key[first] '.' NAME            { $$ = string_format(CX, "%s.%s", $first, $NAME); }
;

option_value:
  text
| NUMBER                                { $$ = syntax_text(parser, @$); }
| TRUE                                  { $$ = "true"; }
| FALSE                                 { $$ = "false"; }
;

/* ---- Columns and types ---- */

optional_columns:
  %empty
| '(' columns ')'                       { STATEMENT->columns = $columns; }
| column_names
;

columns:
  column                                { START($$, $column); }
| columns[list] ',' column              { APPEND($$, $list, $column); }
;

optional_colon: %empty | ':';
column:
  name optional_colon type constraints
    { $$ = (ColumnDefinition){$name, $type, $constraints}; }
;

/* Its value says whether NOT NULL is among them. */
constraints:
  %empty                                { $$ = false; }
| constraints NOT NULL                  { $$ = true; }
| constraints[earlier] COMMENT STRING   { $$ = $earlier; }
;

type:
  NAME                                  { $$ = syntax_type(parser, $NAME, NO_NODES); }
| NAME '(' numbers ')'                  { $$ = syntax_type(parser, $NAME, LIST($numbers)); }
| ARRAY_OPEN type[element] ARRAY_CLOSE  { $$ = syntax_array_type(parser, $element); }
| TIMESTAMP_NTZ                         { $$ = type_of(TYPE_TIMESTAMP_NTZ); }
| INTERVAL_TYPE                         { $$ = syntax_interval_type(parser, AFTER_INTERVAL(@$)); }
;

numbers:
  NUMBER                                { START($$, syntax_number(parser, @NUMBER)); }
| numbers[list] ',' NUMBER              { APPEND($$, $list, syntax_number(parser, @NUMBER)); }
;

/* ---- Queries ---- */

query: bare_query | parenthesized_query;

parenthesized_query:
  '(' bare_query ')'                    { $$ = $bare_query; }
| '(' parenthesized_query[inner] ')'    { $$ = $inner; }
;

bare_query:
  compound_term                         { $$ = QUERY($compound_term); }
| organized_query
| WITH definitions term
    { $$ = make_unresolved_with(CX, $WITH, LIST($definitions), QUERY($term)); }
| WITH definitions organized_query
    { $$ = make_unresolved_with(CX, $WITH, LIST($definitions), $organized_query); }
;

definitions:
  definition                            { START($$, $definition); }
| definitions[list] ',' definition      { APPEND($$, $list, $definition); }
;

definition:
  name AS parenthesized_query[query]
    { $$ = syntax_aliased(parser, $query, (TableAlias){$name, NO_NAMES}); }
| name parenthesized_query[query]
    { $$ = syntax_aliased(parser, $query, (TableAlias){$name, NO_NAMES}); }
| name '(' names ')' optional_as parenthesized_query[query]
    { $$ = syntax_aliased(parser, $query, (TableAlias){$name, names_list($names)}); }
;

optional_as: %empty | AS;

/* A query with at least one of ORDER BY, DISTRIBUTE BY, LIMIT and OFFSET. */
organized_query:
  ordered_query
| ordered_query limits                  { $$ = syntax_limited(parser, $ordered_query, $limits); }
| term limits                           { $$ = syntax_limited(parser, QUERY($term), $limits); }
;

limits:
  limit                                 { $$ = (Limits){$limit, nullptr}; }
| OFFSET expression                     { $$ = (Limits){nullptr, $expression}; }
| limit OFFSET expression               { $$ = (Limits){$limit, $expression}; }
;

ordered_query:
  term ORDER_BY sort_items windows
    { $$ = syntax_order_by(parser, QUERY($term), LIST($sort_items), $windows); }
| term CLUSTER_BY sort_items
    { $$ = syntax_order_by(parser, QUERY($term), LIST($sort_items), NO_NODES); }
| distributed_query
| distributed_query ORDER_BY sort_items
    { $$ = syntax_order_by(parser, $distributed_query, LIST($sort_items), NO_NODES); }
;

distributed_query:
  term PARTITION_BY expressions
    { $$ = make_unresolved_hint(CX, "repartition", KEYS($expressions), QUERY($term)); }
;

limit: LIMIT expression { $$ = $expression; } | LIMIT_ALL { $$ = nullptr; };

term:
  compound_term
| parenthesized_query                   { $$ = syntax_branch(parser, $parenthesized_query); }
;

compound_term:
  select                                { $$ = syntax_branch(parser, $select); }
| inline_table                          { $$ = syntax_branch(parser, $inline_table); }
| TABLE table                           { $$ = syntax_branch(parser, $table); }
| term[left] UNION all term[right]      { $$ = syntax_union(parser, $left, $right, $all); }
| term[left] INTERSECT all term[right]
    { $$ = syntax_set_operation(parser, NODE_INTERSECT, $left, $right, $all); }
| term[left] EXCEPT all term[right]
    { $$ = syntax_set_operation(parser, NODE_EXCEPT, $left, $right, $all); }
;

all: %empty { $$ = false; } | DISTINCT { $$ = false; } | ALL { $$ = true; };
distinct: %empty { $$ = false; } | DISTINCT { $$ = true; } | ALL { $$ = false; };

/* ---- SELECT ---- */

select:
  select_list where group_by having windows
    { $$ = syntax_select(parser, $select_list, $where, $group_by, $having, $windows); }
| select_list from where group_by having windows
    { $select_list->from = $from;
      $$ = syntax_select(parser, $select_list, $where, $group_by, $having, $windows); }
| from select_list where group_by having windows
    { $select_list->from = $from;
      $$ = syntax_select(parser, $select_list, $where, $group_by, $having, $windows); }
| from
;

select_list:
  SELECT hints distinct items
    { $$ = NEW(CX, Select); *$$ = (Select){$hints, LIST($items), $distinct, nullptr}; }
;

hints:
  %empty                                { $$ = (NodeBuilder){}; }
| hint_list HINT_CLOSE
;

hint_list:
  hints HINT_OPEN
| hint_list[list] hint                  { APPEND($$, $list, $hint); }
| hint_list ','
;

hint: generator | name
    { $$ = make_unresolved_function(CX, syntax_lower(parser, $name), NO_NODES); };

items:
  item                                  { START($$, $item); }
| items[list] ',' item                  { APPEND($$, $list, $item); }
;

item:
  star
| named_item                            { $$ = syntax_item(parser, $named_item); }
| expression AS '(' names ')'
    { $$ = make_named_expression(CX, $expression, names_list($names)); }
;

named_item:
  expression
| expression name                       { $$ = syntax_named(parser, $expression, $name); }
| expression AS name                    { $$ = syntax_named(parser, $expression, $name); }
;

named_items:
  named_item                            { START($$, $named_item); }
| named_items[list] ',' named_item      { APPEND($$, $list, $named_item); }
;

star:
  STAR                                  { $$ = make_star(CX, NO_NAMES, NO_NODES); }
| qualified_name '.' STAR
    { $$ = make_star(CX, names_list($qualified_name), NO_NODES); }
| star[whole] EXCEPT_COLUMNS '(' attributes ')'
    { $$ = make_star(CX, $whole->star.qualifier, LIST($attributes)); }
;

attributes:
  attribute                             { START($$, $attribute); }
| attributes[list] ',' attribute        { APPEND($$, $list, $attribute); }
;

where: %empty { $$ = nullptr; } | WHERE expression { $$ = $expression; };
having: %empty { $$ = nullptr; } | HAVING expression { $$ = $expression; };

group_by:
  %empty                                { $$ = NO_NODES; }
| GROUP_BY expressions                  { $$ = LIST($expressions); }
| GROUP_BY expressions WITH_GROUPING
    { $$ = NODES(CX, make_unresolved_function(CX, $WITH_GROUPING, LIST($expressions))); }
| GROUP_BY expressions[columns] GROUPING_SETS '(' expressions[sets] ')'
    { $$ = NODES(CX, make_grouping_set_list(CX, LIST($sets), LIST($columns))); }
;

sort_items:
  sort_item                             { START($$, $sort_item); }
| sort_items[list] ',' sort_item        { APPEND($$, $list, $sort_item); }
;

sort_item:
  expression ascending
    { $$ = make_sort_order(CX, $expression, $ascending, $ascending); }
| expression ascending NULLS_ORDER
    { $$ = make_sort_order(CX, $expression, $ascending, $NULLS_ORDER); }
;

ascending: %empty { $$ = true; } | ASC { $$ = true; } | DESC { $$ = false; };

/* ---- FROM ---- */

from:
  FROM from_list                        { $$ = $from_list; }
| from[input] LATERAL_VIEW[outer] generator view_alias[alias]
    { $$ = syntax_lateral_view(parser, $input, $generator, $outer, $alias); }
;

view_alias:
  name                                  { $$ = (TableAlias){$name, NO_NAMES}; }
| name optional_as names                { $$ = (TableAlias){$name, names_list($names)}; }
| AS names                              { $$ = (TableAlias){nullptr, names_list($names)}; }
;

generator:
  name '(' optional_arguments ')'
    { $$ = make_unresolved_function(CX, syntax_lower(parser, $name), $optional_arguments); }
;

/* As in Spark, a comma binds as tightly as JOIN. */
from_list:
  relation
| from_list[left] ',' relation
    { $$ = make_join(CX, JOIN_KIND_INNER, NO_NODES, $left, $relation); }
| from_list[left] ',' LATERAL relation
    { $$ = make_dependent_join(CX, JOIN_KIND_INNER, NO_NODES, $left, $relation); }
| from_list[left] join                  { $$ = syntax_join(parser, $left, $join); }
| from_list[input] reshaping optional_alias
    { $$ = syntax_applied(parser, $reshaping, $input, $optional_alias); }
| LATERAL relation                      { $$ = $relation; }
;

join:
  JOIN lateral relation join_condition
    { $$ = $join_condition; $$->kind = $JOIN; $$->lateral = $lateral; $$->right = $relation; }
| NATURAL JOIN relation
    { $$ = NEW(CX, JoinStep);
      *$$ = (JoinStep){.kind = $JOIN, .natural = true, .right = $relation}; }
;

lateral: %empty { $$ = false; } | LATERAL { $$ = true; };

join_condition:
  %empty                                { $$ = NEW(CX, JoinStep); }
| ON expression                         { $$ = NEW(CX, JoinStep); $$->condition = $expression; }
| USING '(' names ')'
    { $$ = NEW(CX, JoinStep); $$->using_names = names_list($names); }
;

relation:
  aliased_relation
| inline_table
| parenthesized_query
    { $$ = syntax_subquery(parser, $parenthesized_query, (TableAlias){}); }
| nested_relation
;

aliased_relation:
  table optional_alias                  { $$ = syntax_aliased(parser, $table, $optional_alias); }
| table_function optional_alias
    { $$ = syntax_aliased(parser, $table_function, $optional_alias); }
| parenthesized_query alias
    { $$ = syntax_subquery(parser, $parenthesized_query, $alias); }
| nested_relation alias                 { $$ = syntax_aliased(parser, $nested_relation, $alias); }
| table sample optional_alias
    { $$ = syntax_applied(parser, $sample, $table, $optional_alias); }
| parenthesized_query[query] sample optional_alias
    { $$ = syntax_subquery(parser, syntax_applied(parser, $sample, $query, (TableAlias){}),
                           $optional_alias); }
| nested_relation[input] sample optional_alias
    { $$ = syntax_applied(parser, $sample, $input, $optional_alias); }
;

nested_relation:
  '(' joined_relations ')'              { $$ = $joined_relations; }
| '(' aliased_relation ')'              { $$ = $aliased_relation; }
| '(' nested_relation[inner] ')'        { $$ = $inner; }
;

joined_relations:
  relation join                         { $$ = syntax_join(parser, $relation, $join); }
| joined_relations[left] join           { $$ = syntax_join(parser, $left, $join); }
| relation reshaping optional_alias
    { $$ = syntax_applied(parser, $reshaping, $relation, $optional_alias); }
| joined_relations[input] reshaping optional_alias
    { $$ = syntax_applied(parser, $reshaping, $input, $optional_alias); }
;

/* These two make an operator over OneRow, whose place the relation before them takes. */
sample:
  TABLESAMPLE '(' expression ROWS ')'
    { $$ = make_unresolved_limit(CX, $expression, make_one_row(CX)); }
| TABLESAMPLE '(' NUMBER NAME ')'
    { syntax_expect(parser, $NAME, "percent", @NAME);
      $$ = syntax_sample(parser, syntax_number(parser, @NUMBER), nullptr); }
| TABLESAMPLE '(' NAME[bucket] NUMBER[part] NAME[out] NAME[of] NUMBER[whole] ')'
    { syntax_expect(parser, $bucket, "bucket", @bucket);
      syntax_expect(parser, $out, "out", @out);
      syntax_expect(parser, $of, "of", @of);
      $$ = syntax_sample(parser, syntax_number(parser, @part), syntax_number(parser, @whole)); }
;

reshaping:
  PIVOT '(' named_items[aggregates] FOR name_or_names IN '(' named_items[values] ')' ')'
    { $$ = syntax_pivot(parser, LIST($aggregates), names_list($name_or_names), LIST($values)); }
| UNPIVOT '(' name_or_names FOR name IN '(' unpivot_sources ')' ')'
    { $$ = make_unpivot(CX, names_list($name_or_names), $name, LIST($unpivot_sources), $UNPIVOT,
                        make_one_row(CX)); }
;

name_or_names: name { START($$, $name); } | '(' names ')' { $$ = $names; };

unpivot_source:
  attribute optional_name
    { $$ = syntax_unpivot_source(parser, NODES(CX, $attribute), $optional_name); }
| '(' attributes ')' optional_name
    { $$ = syntax_unpivot_source(parser, LIST($attributes), $optional_name); }
;

optional_name: %empty { $$ = nullptr; } | optional_as name { $$ = $name; };

unpivot_sources:
  unpivot_source                        { START($$, $unpivot_source); }
| unpivot_sources[list] ',' unpivot_source
    { APPEND($$, $list, $unpivot_source); }
;

table:
  qualified_name
    { $$ = make_unresolved_relation(CX, names_list($qualified_name)); }
;

table_function:
  name '(' optional_arguments ')'
    { $$ = make_unresolved_table_function(CX, syntax_lower(parser, $name), $optional_arguments); }
;

inline_table:
  VALUES expressions optional_alias
    { $$ = syntax_values(parser, LIST($expressions), $optional_alias); }
;

optional_alias: %empty %prec SHORTER { $$ = (TableAlias){}; } | alias;

alias:
  alias_name                            { $$ = (TableAlias){$alias_name, NO_NAMES}; }
| alias_name '(' names ')'              { $$ = (TableAlias){$alias_name, names_list($names)}; }
;

alias_name:
  name                                  { $$ = syntax_bare_alias(parser, $name, @name); }
| AS name                               { $$ = $name; }
;

/* ---- Expressions ---- */

expressions:
  expression                            { START($$, $expression); }
| expressions[list] ',' expression      { APPEND($$, $list, $expression); }
;

expression: conjunction | or_chain      { $$ = syntax_chain(parser, NODE_OR, LIST($or_chain)); };
conjunction: predicate | and_chain      { $$ = syntax_chain(parser, NODE_AND, LIST($and_chain)); };

or_chain:
  conjunction[left] OR conjunction[right]
    { START($$, $left); PUSH(CX, $$, $right); }
| or_chain[list] OR conjunction         { APPEND($$, $list, $conjunction); }
;

and_chain:
  predicate[left] AND predicate[right]  { START($$, $left); PUSH(CX, $$, $right); }
| and_chain[list] AND predicate         { APPEND($$, $list, $predicate); }
;

not: %empty { $$ = false; } | NOT { $$ = true; };

predicate:
  value
| NOT predicate[child]                  { $$ = make_not(CX, $child); }
| value[a] not BETWEEN value[low] AND value[high]
    { $$ = NOT_IF($not, make_between(CX, $a, $low, $high)); }
| value not IN '(' arguments ')'
    { $$ = NOT_IF($not, make_in(CX, $value, LIST($arguments))); }
| value not IN parenthesized_query[query]
    { $$ = NOT_IF($not, syntax_in_query(parser, $value, $query)); }
| value[a] not LIKE value[pattern]      { $$ = NOT_IF($not, OPERATOR($LIKE, $a, $pattern)); }
| value[a] not LIKE value[pattern] ESCAPE string
    { $$ = NOT_IF($not, OPERATOR($LIKE, $a, $pattern, syntax_string(parser, $string))); }
| value not LIKE ANY '(' expressions ')'
    { $$ = syntax_like_many(parser, $LIKE, $not, NODE_OR, $value, LIST($expressions)); }
| value not LIKE ALL '(' expressions ')'
    { $$ = syntax_like_many(parser, $LIKE, $not, NODE_AND, $value, LIST($expressions)); }
| value IS not NULL
    { $$ = $not ? make_is_not_null(CX, $value) : make_is_null(CX, $value); }
| value IS not TRUE
    { $$ = syntax_is(parser, $value, $not, value_integer(true)); }
| value IS not FALSE
    { $$ = syntax_is(parser, $value, $not, value_integer(false)); }
| value IS not NAME
    { syntax_expect(parser, $NAME, "unknown", @NAME);
      $$ = syntax_is(parser, $value, $not, value_null()); }
| value[a] IS not DISTINCT FROM value[b]
    { $$ = NOT_IF(!$not, make_equal_null_safe(CX, $a, $b)); }
;

value:
  primary
| '-' value[a] %prec UNARY              { $$ = make_unary_minus(CX, $a); }
| '+' value[a] %prec UNARY              { $$ = OPERATOR("positive", $a); }
| '~' value[a] %prec UNARY              { $$ = OPERATOR("bitwise_not", $a); }
| value[a] '*' value[b]                 { $$ = make_multiply(CX, $a, $b); }
| value[a] '/' value[b]                 { $$ = make_divide(CX, $a, $b); }
| value[a] '%' value[b]                 { $$ = make_remainder(CX, $a, $b); }
| value[a] DIV value[b]                 { $$ = make_integral_divide(CX, $a, $b); }
| value[a] '+' value[b]                 { $$ = make_add(CX, $a, $b); }
| value[a] '-' value[b]                 { $$ = make_subtract(CX, $a, $b); }
| value[a] CONCAT value[b]              { $$ = OPERATOR("concat", $a, $b); }
| value[a] SHIFT_LEFT value[b]          { $$ = OPERATOR("shiftleft", $a, $b); }
| value[a] SHIFT_RIGHT value[b]         { $$ = OPERATOR("shiftright", $a, $b); }
| value[a] SHIFT_UNSIGNED value[b]      { $$ = OPERATOR("shiftrightunsigned", $a, $b); }
| value[a] '&' value[b]                 { $$ = OPERATOR("bitwise_and", $a, $b); }
| value[a] '^' value[b]                 { $$ = OPERATOR("bitwise_xor", $a, $b); }
| value[a] '|' value[b]                 { $$ = OPERATOR("bitwise_or", $a, $b); }
| value[a] '=' value[b]                 { $$ = make_equal_to(CX, $a, $b); }
| value[a] UNEQUAL value[b]             { $$ = make_not(CX, make_equal_to(CX, $a, $b)); }
| value[a] SAME value[b]                { $$ = make_equal_null_safe(CX, $a, $b); }
| value[a] '<' value[b]                 { $$ = make_less_than(CX, $a, $b); }
| value[a] AT_MOST value[b]             { $$ = make_less_than_or_equal(CX, $a, $b); }
| value[a] '>' value[b]                 { $$ = make_greater_than(CX, $a, $b); }
| value[a] AT_LEAST value[b]            { $$ = make_greater_than_or_equal(CX, $a, $b); }
;

primary:
  literal
| attribute
| call
| parenthesized_query %prec SHORTER     { $$ = make_scalar_subquery(CX, $parenthesized_query); }
| EXISTS parenthesized_query            { $$ = make_exists(CX, $parenthesized_query); }
| '(' ')'                               { $$ = make_tuple(CX, NO_NODES); }
| '(' expression ')'                    { $$ = $expression; }
| '(' tuple_items ')'                   { $$ = make_tuple(CX, LIST($tuple_items)); }
| GROUPING_SETS '(' expressions ')'
    { $$ = make_grouping_set_list(CX, LIST($expressions), NO_NODES); }
| CASE operand branches otherwise END
    { $$ = syntax_case(parser, $operand, LIST($branches), $otherwise); }
| primary[array] '[' value ']'          { $$ = OPERATOR("subscript", $array, $value); }
| primary[child] DOUBLE_COLON type      { $$ = make_cast(CX, $child, $type); }
;

tuple_item:
  expression
| expression name                       { $$ = $expression; }
| expression AS name                    { $$ = $expression; }
;

tuple_items:
  tuple_item[a] ',' tuple_item[b]       { START($$, $a); PUSH(CX, $$, $b); }
| tuple_items[list] ',' tuple_item      { APPEND($$, $list, $tuple_item); }
;

operand: %empty { $$ = nullptr; } | expression;
otherwise: %empty { $$ = nullptr; } | ELSE expression { $$ = $expression; };
branch:
  WHEN expression[test] THEN expression[value]
    { $$ = make_when(CX, $test, $value); }
;

branches:
  branch                                { START($$, $branch); }
| branches[list] branch                 { APPEND($$, $list, $branch); }
;

/* ---- Calls ---- */

call:
  plain_call
| plain_call OVER window
    { $$ = make_unresolved_window_call(CX, $plain_call, $window); }
| name '(' expression AS
    { syntax_expect(parser, $name, names_equal($name, "try_cast") ? $name : "cast", @AS); }
  type ')'
    { $$ = names_equal($name, "cast") ? make_cast(CX, $expression, $type)
                                      : make_try_cast(CX, $expression, $type); }
| name '(' FROM expression ')'
    { $$ = syntax_call_with_from(parser, $name, NODES(CX, $expression), @FROM); }
| name '(' expression[a] FROM expression[b] ')'
    { $$ = syntax_call_with_from(parser, $name, NODES(CX, $a, $b), @FROM); }
| name '(' expression[a] FROM expression[b] FOR expression[c] ')'
    { $$ = syntax_call_with_from(parser, $name, NODES(CX, $a, $b, $c), @FROM); }
| name '(' expression[a] PLACING expression[b] FROM expression[c] ')'
    { syntax_expect(parser, $name, "overlay", @PLACING); $$ = OPERATOR("overlay", $a, $b, $c); }
| name '(' expression[a] PLACING expression[b] FROM expression[c] FOR expression[d] ')'
    { syntax_expect(parser, $name, "overlay", @PLACING); $$ = OPERATOR("overlay", $a, $b, $c, $d); }
| TRIM_OPEN FROM expression ')'         { $$ = FUNCTION($TRIM_OPEN, $expression); }
| TRIM_OPEN expression[a] FROM expression[b] ')'
    { $$ = FUNCTION($TRIM_OPEN, $a, $b); }
| POSITION '(' value[a] IN value[b] ')' { $$ = FUNCTION("position", $a, $b); }
| POSITION '(' value ',' arguments ')'
    { $$ = make_unresolved_function(CX, "position",
                                    nodes_concat(CX, NODES(CX, $value), LIST($arguments))); }
;

plain_call:
  name '(' optional_arguments ')' filter null_treatment
    { $$ = syntax_call(parser, $name, $optional_arguments, false, $filter, $null_treatment); }
| name '(' optional_arguments ')' WITHIN_GROUP '(' ORDER_BY sort_items ')' filter
    { $$ = syntax_within_group(parser, $name, $optional_arguments, LIST($sort_items), $filter); }
| name '(' DISTINCT arguments ')' WITHIN_GROUP
    { $$ = syntax_within_group(parser, $name, NO_NODES, NO_NODES, nullptr); }
| name '(' ALL arguments ')' filter null_treatment
    { $$ = syntax_call(parser, $name, LIST($arguments), false, $filter, $null_treatment); }
| name '(' DISTINCT arguments ')' filter null_treatment
    { $$ = syntax_call(parser, $name, LIST($arguments), true, $filter, $null_treatment); }
| name '(' arguments NULL_TREATMENT ')' filter
    { $$ = syntax_call(parser, $name, LIST($arguments), false, $filter, $NULL_TREATMENT); }
;

filter: %empty { $$ = nullptr; } | FILTER '(' WHERE expression ')' { $$ = $expression; };
null_treatment: %empty %prec SHORTER { $$ = false; } | NULL_TREATMENT;

optional_arguments: %empty { $$ = NO_NODES; } | arguments { $$ = LIST($arguments); };

argument:
  expression
| star
| name ARROW expression                 { $$ = syntax_named(parser, $expression, $name); }
;

arguments:
  argument                              { START($$, $argument); }
| arguments[list] ',' argument          { APPEND($$, $list, $argument); }
;

/* ---- Windows ---- */

windows: %empty { $$ = NO_NODES; } | WINDOW window_definitions { $$ = LIST($window_definitions); };
window_definition: name AS window       { $$ = syntax_named(parser, $window, $name); };

window_definitions:
  window_definition                     { START($$, $window_definition); }
| window_definitions[list] ',' window_definition
    { APPEND($$, $list, $window_definition); }
;

window:
  name                                  { $$ = make_window_reference(CX, $name); }
| '(' NAME ')'                          { $$ = make_window_reference(CX, $NAME); }
| '(' CLUSTER_BY expressions frame ')'
    { $$ = make_window_spec(CX, KEYS($expressions), NO_NODES, $frame); }
| '(' partition_by order_by frame ')'
    { $$ = make_window_spec(CX, $partition_by, $order_by, $frame); }
;

partition_by: %empty { $$ = NO_NODES; } | PARTITION_BY expressions { $$ = KEYS($expressions); };
order_by: %empty { $$ = NO_NODES; } | ORDER_BY sort_items { $$ = KEYS($sort_items); };
frame_unit: ROWS { $$ = FRAME_UNIT_ROWS; } | RANGE { $$ = FRAME_UNIT_PEERS; };

frame:
  %empty                                { $$ = NO_NODES; }
| frame_unit frame_bound
    { $$ = NODES(CX,
                 make_frame(CX, $frame_unit, $frame_bound, make_bound(CX, BOUND_KIND_CURRENT_ROW, NO_NODES))); }
| frame_unit BETWEEN frame_bound[start] AND frame_bound[end]
    { $$ = NODES(CX, make_frame(CX, $frame_unit, $start, $end)); }
;

frame_bound:
  FIXED_BOUND                           { $$ = make_bound(CX, $FIXED_BOUND, NO_NODES); }
| value PRECEDING
    { $$ = make_bound(CX, BOUND_KIND_PRECEDING, NODES(CX, $value)); }
| value FOLLOWING
    { $$ = make_bound(CX, BOUND_KIND_FOLLOWING, NODES(CX, $value)); }
;

/* ---- Names and literals ---- */

name:
  NAME
| ROWS                                  { $$ = syntax_text(parser, @$); }
| RANGE                                 { $$ = syntax_text(parser, @$); }
;

names:
  name                                  { START($$, $name); }
| names[list] ',' name                  { APPEND($$, $list, $name); }
;

qualified_name:
  name                                  { START($$, $name); }
| qualified_name[list] '.' NAME         { APPEND($$, $list, $NAME); }
;

attribute:
  qualified_name
    { $$ = make_unresolved_attribute(CX, names_list($qualified_name)); }
;

literal:
  NUMBER                                { $$ = syntax_number(parser, @$); }
| string                                { $$ = syntax_string(parser, $string); }
| NAME string                           { $$ = syntax_typed_literal(parser, $NAME, $string); }
| INTERVAL                              { $$ = syntax_interval(parser, AFTER_INTERVAL(@$)); }
| NULL                                  { $$ = syntax_null(parser); }
| TRUE                                  { $$ = syntax_boolean(parser, value_integer(true)); }
| FALSE                                 { $$ = syntax_boolean(parser, value_integer(false)); }
;

/* Adjacent strings are one. */
string:
  STRING
    { $$ = text_make(CX); syntax_unquote(parser, &$$, @STRING); }
| string[first] STRING                  { $$ = $first; syntax_unquote(parser, &$$, @STRING); }
;

text:
  STRING
    { Text text = text_make(CX); syntax_unquote(parser, &text, @STRING); $$ = text_string(&text); }
;
