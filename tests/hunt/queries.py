"""Random queries whose answer SQL determines. So a LIMIT always sorts by all columns.

A query's columns are c0, c1 and so on. `outer` is the scope of the enclosing queries.
"""

import itertools

from expressions import RESULT_TYPES, Expressions
from fragments import Sql, listed, optional
from tables import MEDIUM
from values import NUMBER, NUMBERS

JOINS = ["JOIN"] * 4 + ["LEFT JOIN"] * 3 + ["RIGHT JOIN", "FULL JOIN", "LEFT SEMI JOIN", "LEFT ANTI JOIN"]
SET_OPERATORS = ["UNION ALL"] * 3 + ["UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"]
HINTS = ["BROADCAST({})", "MERGE({})", "SHUFFLE_HASH({})", "REPARTITION(3)"]
ORDERED = "/* ordered */ "
PARTITION_TEST = "/* partition test */ "


def columns_of(types):
    return [(f"c{position}", type_name) for position, type_name in enumerate(types)]


def names_of(scope):
    return [text for text, _ in scope]


def aliased(items):
    return listed(Sql(item, f" AS c{position}") for position, item in enumerate(items))


class Queries(Expressions):
    """Over large tables, each join and correlation has an equality with a key, so that none is quadratic.

    For Spark, the queries keep clear of its two common departures from the standard: it has no grand
    total over no rows, and an IN subquery inside an expression is false where it should be NULL.
    """

    def __init__(self, random, tables, is_large, is_for_spark):
        super().__init__(random)
        self.tables, self.is_large, self.is_for_spark = tables, is_large, is_for_spark

    def begin(self):
        self.numbers, self.ctes, self.has_medium = itertools.count(1), [], False
        self.budget = self.random.randint(1, 4 if self.is_large else 6)  # of relations
        self.may_be_medium = self.budget < 4

    def alias(self):
        return f"t{next(self.numbers)}"

    def some_types(self, least, most):
        return self.random.choices(RESULT_TYPES, k=self.random.randint(least, most))

    # Subqueries

    def predicate_subquery(self, scope):
        outer = scope if self.chance(0.7) else []
        negation = self.random.choice(["", "NOT "])
        if self.chance(0.5):
            return Sql(f"({negation}EXISTS (", self.query(["INT"], outer), "))", type_name="BOOL", simpler=["true"])
        types = [self.some_type(scope) for _ in range(1 if self.is_large else self.random.choice([1, 1, 1, 2]))]
        values = listed(self.expression(type_name, scope, 1) for type_name in types)
        return Sql("((", values, f") {negation}IN (", self.query(types, outer), "))", type_name="BOOL", simpler=["true"])

    def subquery(self, type_name, scope):
        if self.budget <= 0:
            return None
        if type_name == "BOOL" and self.chance(0.85):
            made = self.predicate_subquery(scope)
            return Sql("coalesce(", made, ", false)", type_name="BOOL") if self.is_for_spark else made
        outer = scope if self.chance(0.75) else []
        if self.chance(0.25):
            ending = " ORDER BY 1 LIMIT 1" * self.chance(0.9)  # without it, a second row is an error
            return Sql("((", self.query([type_name], outer), f"){ending})", type_name=type_name)
        source, own = self.source(outer)
        return Sql("(SELECT ", self.aggregate(type_name, own), " FROM ", source, self.where(own, outer), ")", type_name=type_name)

    # Conditions

    def condition(self, own, other):
        """Often an equality between the two scopes, as people write."""
        pairs = [(a, b) for a, s in own for b, t in other if s == t or {s, t} <= set(NUMBERS) and self.chance(0.1)]
        conjuncts = []
        while pairs and len(conjuncts) < 2 and self.chance(0.25 if conjuncts else 0.2 if self.is_large else 0.8):
            a, b = self.random.choice(pairs)
            conjuncts.append(Sql(f"{a} {self.random.choice(['='] * 8 + ['<=>', '<', '>=', '<>'])} {b}", simpler=["true"]))
        if pairs and self.chance(0.1):
            for operators in (["<", "<="], [">", ">="]):
                a, b = self.random.choice(pairs)
                conjuncts.append(Sql(f"{a} {self.random.choice(operators)} {b}", simpler=["true"]))
        if self.is_large and other:
            integers = [text for text, type_name in other if type_name == "INT"]
            conjuncts.append(f"{own[0][0]} = {self.random.choice(integers or ['1'])}")
        while not conjuncts or self.chance(0.3):
            scope = self.random.choice([own, other, own + other]) or own
            is_subquery = self.budget > 0 and self.chance(0.15)
            nested = None if self.is_large and other else self.subquery
            conjuncts.append(self.predicate_subquery(scope) if is_subquery and nested else self.expression("BOOL", scope, self.random.choice([2, 2, 3]), nested))
        self.random.shuffle(conjuncts)
        return listed(conjuncts, " AND ")

    def where(self, scope, outer):
        if self.is_large and outer:
            return Sql(" WHERE ", self.condition(scope, outer))
        return optional(" WHERE ", self.condition(scope, outer)) if self.chance(0.85 if outer else 0.5) else ""

    # Relations: each of these gives its text and its columns.

    def table(self, outer):
        table = self.random.choice([t for t in self.tables if len(t.rows) < MEDIUM or self.is_large or self.may_be_medium and not outer])
        if len(table.rows) >= MEDIUM and not self.is_large:
            self.may_be_medium, self.has_medium = False, True
        return table.name, table.columns

    def derived(self, outer):
        types = ["INT", *self.some_types(0, 2)]
        return Sql("(", self.query(types, outer), ")"), columns_of(types)

    def cte(self, outer):
        return self.random.choice(self.ctes)

    def constants(self, outer):
        if self.chance(0.3):
            return f"range({self.random.choice(['0', '1', '3', '-2, 3', '7, 0, -3'])})", [("id", "LONG")]
        types = ["INT", *self.some_types(0, 2)]
        rows = listed(Sql("(", listed(map(self.constant, types)), ")") for _ in range(self.random.randint(1, 4)))
        return Sql("(SELECT * FROM VALUES ", rows, f" AS v({', '.join(names_of(columns_of(types)))}))"), columns_of(types)

    def top_of_each_group(self, outer):
        source, scope = self.source(outer)
        kept, function = scope[:3], self.random.choice(["row_number", "rank", "dense_rank"])
        order = self.order_by(names_of(scope) if function == "row_number" else [self.random.choice(scope)[0]])
        partition = f"PARTITION BY {self.random.choice(scope)[0]}" * self.chance(0.8)
        items = aliased([*names_of(kept), f"{function}() OVER ({partition}{order})"])
        test = f"c{len(kept)} {self.random.choice(['= 1', '<= 2', '< 2', '= 2', '< 1', '> 1'])}"
        text = Sql("(SELECT * FROM (SELECT ", items, " FROM ", source, f") WHERE {test})")
        return text, columns_of([type_name for _, type_name in kept] + ["INT"])

    def merged_join(self, outer):
        """USING or NATURAL. After it, `a.c0` and `b.c0` still mean each side's own key."""
        types, kind = ["INT", *self.some_types(0, 1)], self.random.choice(JOINS[:-2])
        left, right = Sql("(", self.query(types, outer), ") a "), Sql(" (", self.query(types, outer), ") b")
        if self.chance(0.3):
            return Sql("(SELECT * FROM ", left, f"NATURAL {kind}", right, ")"), columns_of(types)
        scope = [("c0", "INT"), *((f"{side}.{name}", t) for side in "ab" for name, t in columns_of(types))]
        kept = self.random.sample(scope, 2)
        text = Sql("(SELECT ", aliased(names_of(kept)), " FROM ", left, kind, right, " USING (c0))")
        return text, columns_of([type_name for _, type_name in kept])

    def shorthand(self, outer):
        """Syntax that only analysis sees."""
        source, scope = self.source(outer)
        (key, key_type), other = self.random.choice(scope), self.some_type(scope)
        first, second = self.alias(), self.alias()
        forms = [
            [self.expression(other, [(first, key_type)], 2), f" AS {second} FROM ", source],
            [self.aggregate(other, scope), f" AS {second} FROM ", source, " GROUP BY ", self.random.choice(["1", first])],
            [self.fill("min(<T>)", other, scope, 1), f" OVER w AS {second} FROM ", source, f" WINDOW w AS (ORDER BY {key})"],
            [self.expression(other, scope, 1), f" AS {second} FROM ", source, self.order_by(names_of(scope)), " LIMIT 3"],
        ]
        if other == "INT":
            forms.append([f"{second} FROM ", source, " LATERAL VIEW OUTER explode(", self.expression("INTS", scope, 1), f") v AS {second}"])
        text = Sql(f"(SELECT * EXCEPT (unused) FROM (SELECT 0 AS unused, * FROM (SELECT {key} AS {first}, ", *self.random.choice(forms), ")))")
        return text, [(first, key_type), (second, other)]

    def reshaped(self, outer):
        value = self.random.choice(["LONG", "STRING", "MONEY"])
        if self.chance(0.5):
            pivot = f" PIVOT ({'sum' if value == 'LONG' else 'max'}(c2) FOR c1 IN (1 AS one, 2 AS two, NULL AS other))"
            columns = [("c0", "INT"), ("one", value), ("two", value), ("other", value)]
            return Sql("(SELECT * FROM (", self.query(["INT", "INT", value], outer), ")", pivot, ")"), columns
        unpivot = f" TABLESAMPLE (100 PERCENT) UNPIVOT {'INCLUDE NULLS ' * self.chance(0.5)}(v FOR name IN (c1, c2))"
        columns = [("c0", "INT"), ("name", "STRING"), ("v", value)]
        return Sql("(SELECT * FROM (", self.query(["INT", value, value], outer), ")", unpivot, ")"), columns

    def inner_with(self, outer):
        name, (text, columns) = self.alias(), self.derived(outer)
        around, self.ctes, self.budget = self.ctes, [(name, columns)], self.budget + 1
        body, columns = self.derived(outer)
        self.ctes = around
        return Sql(f"(WITH {name} AS ", text, " ", body, ")"), columns

    def relation(self, outer, must_have_key=False):
        self.budget -= 1
        makers = {self.table: 60, self.cte: 90 * bool(self.ctes), self.constants: 6}
        if self.budget > 0:
            makers |= {self.derived: 24, self.top_of_each_group: 4, self.shorthand: 4, self.reshaped: 2}
            makers |= {self.inner_with: 2 * (not self.may_be_medium and not self.has_medium), self.merged_join: 4 * (not self.is_large)}
        make = self.table if must_have_key else self.random.choices(list(makers), list(makers.values()))[0]
        (text, columns), alias = make(outer), self.alias()
        return Sql(text, f" {alias}"), [(f"{alias}.{name}", type_name) for name, type_name in columns]

    # FROM

    def generated(self, scope):
        alias, (array, item) = self.alias(), self.random.choice([("INTS", "INT"), ("WORDS", "STRING")])
        columns = self.random.choice([[("item", item)], [("pos", "INT"), ("item", item)]])
        call = Sql(f"{'pos' * (len(columns) - 1)}explode{self.random.choice(['', '_outer'])}(", self.expression(array, scope, 1), ")")
        step = Sql(" CROSS JOIN LATERAL ", call, f" {alias}({', '.join(names_of(columns))})")
        return step, [(f"{alias}.{name}", type_name) for name, type_name in columns]

    def join_step(self, scope, outer, cross=" CROSS JOIN "):
        kind = self.random.choice(JOINS)
        if self.chance(0.05):
            return self.generated(scope)
        if kind in ("JOIN", "LEFT JOIN") and self.chance(0.12):
            alias, types = self.alias(), ["INT", *self.some_types(0, 1)]
            added = [(f"{alias}.{name}", type_name) for name, type_name in columns_of(types)]
            test = optional(" ON ", self.expression("BOOL", scope + added, 1)) if self.chance(0.3) else ""
            return Sql(f" {kind} LATERAL (", self.query(types, scope + outer), f") {alias}", test), added
        right, added = self.relation(outer, must_have_key=self.is_large)
        if self.budget > 0 and self.chance(0.12) and not self.has_medium:
            step, more = self.join_step(added, outer)
            right, added = Sql("(", right, step, ")"), added + more
        if self.chance(0.08) and not self.is_large:
            return Sql(cross, right), added
        return Sql(f" {kind} ", right, " ON ", self.condition(added, scope)), [] if "SEMI" in kind or "ANTI" in kind else added

    def source(self, outer):
        if self.is_large and outer:
            return self.relation([], must_have_key=True)
        made, scope = self.relation(outer)
        for _ in range(2 if self.has_medium else 3):
            if self.budget <= 0 or self.chance(0.5):
                break
            step, added = self.join_step(scope, outer, cross=self.random.choice([" CROSS JOIN ", ", "]))
            made, scope = Sql(made, optional(step)), scope + added
        return made, scope

    # SELECT

    def grouped(self, types, scope):
        keys = self.random.sample(scope, min(len(scope), self.random.choice([0, 1, 1, 1, 2, 3])))
        form = self.random.choice(["{}"] * 9 + ["ROLLUP ({})", "CUBE ({})", "GROUPING SETS (({}), ({first}), ())", "{} WITH ROLLUP"])
        has_sets = keys and form != "{}"
        if keys and not has_sets and self.chance(0.2):
            key_type = self.some_type(scope)
            keys[0] = (str(self.fill("nullif(<T>, <=T>)" if key_type != "INT" else "(<T> % 3)", key_type, scope, 1)), key_type)
        clauses = [" GROUP BY " + form.format(", ".join(names_of(keys)), first=keys[0][0])] if keys else []
        visible = keys + [("grouping_id()", "LONG"), (f"grouping({keys[0][0]})", "BYTE")] if has_sets else keys
        items = []
        for type_name in types:
            if any(its_type == type_name for _, its_type in visible) and self.chance(0.7):
                items.append(self.expression(type_name, visible, 1))
            elif keys and self.chance(0.06):
                items.append(self.window(type_name, [*keys, ("count(*)", "LONG")], may_count_rows=False))
            else:
                items.append(self.aggregate(type_name, scope, self.subquery if self.chance(0.2) else None))
        tests = ["count(*) > 0"] if has_sets and self.is_for_spark else []
        if self.chance(0.25):
            aggregate_type = self.random.choice(["LONG", self.some_type(scope)])
            if self.budget > 0 and self.chance(0.3) and all("(" not in text for text in names_of(keys)):
                tests.append(self.predicate_subquery(keys))
            tests.append(self.expression("BOOL", [*keys, (str(self.aggregate(aggregate_type, scope)), aggregate_type)], 2))
        return items, clauses + [Sql(" HAVING ", listed(tests, " AND "))] * bool(tests)

    def select(self, types, outer):
        source, scope = self.source(outer)
        where = self.where(scope, outer)
        if self.chance(0.3):
            items, clauses = self.grouped(types, scope)
        else:
            counter, clauses = self.random.randrange(len(types)), []
            visible = scope + outer if self.chance(0.15) else scope
            items = [
                self.window(type_name, scope, position == counter) if self.chance(0.1) else self.expression(type_name, visible, 2, self.subquery)
                for position, type_name in enumerate(types)
            ]
        hint = optional(f"/*+ {self.random.choice(HINTS).format(scope[0][0].split('.')[0])} */ ") if self.chance(0.05) else ""
        distinct = optional("DISTINCT ") if self.chance(0.12) else ""
        return Sql("SELECT ", hint, distinct, aliased(items), " FROM ", source, where, *clauses)

    def query(self, types, outer):
        made = self.select(types, outer)
        if self.budget > 0 and self.chance(0.15):
            other = self.query(types, outer)
            made = Sql("(", made, f") {self.random.choice(SET_OPERATORS)} (", other, ")", simpler=[made, other])
        if self.chance(0.12):
            limit = f" LIMIT {self.random.choice([0, 1, 2, 3, 20, 3000])}" * self.chance(0.9) + " OFFSET 1" * self.chance(0.3)
            made = Sql("(", made, ")", optional(self.order_by(names_of(columns_of(types))), limit))
        return made

    # Statements

    def with_clause(self):
        definitions = []
        while self.chance(0.3 if definitions else 0.15):
            self.may_be_medium, name, types = False, f"w{len(definitions)}", ["INT", *self.some_types(0, 2)]
            definitions.append(Sql(f"{name} AS (", self.query(types, []), ")"))
            self.ctes, self.budget = [*self.ctes, (name, columns_of(types))], 2 if self.ctes else 3
        return Sql("WITH ", listed(definitions), " ") if definitions else ""

    def statement(self):
        self.begin()
        head, types = self.with_clause(), self.some_types(1, 3)
        query = self.query(types, [])
        if self.is_large:  # a digest, to spare printing the rows
            texts = (f"CAST({name}{' + 0' * (t in ('FLOAT', 'DOUBLE', NUMBER))} AS STRING)" for name, t in columns_of(types))
            return Sql(head, f"SELECT count(*), sum(crc32(concat_ws('|', {', '.join(texts)}))) FROM (", query, ")")
        if self.chance(0.2):
            order = self.order_by(names_of(columns_of(types))) + " LIMIT 4" * self.chance(0.3)
            return Sql(ORDERED, head, "(", query, ")", order, simpler=[Sql(head, query)])
        return Sql(head, query)

    def partition_test(self):
        """Ternary partitioning, after Rigger and Su: a predicate is true, false or NULL of each row. This counts the
        rows that are lost or gained by that split, so its answer is 0."""
        self.begin()
        self.may_be_medium = False
        source, scope = self.source([])
        test = self.expression("BOOL", scope, 3, self.subquery)
        whole = Sql("SELECT ", aliased(names_of(scope[:3])), " FROM ", source)
        parts = listed([Sql(whole, " WHERE ", *form) for form in ([test], ["NOT ", test], [test, " IS NULL"])], " UNION ALL ")
        lost, gained = (Sql("((", a, ") EXCEPT ALL (", b, "))") for a, b in ((whole, parts), (parts, whole)))
        return Sql(PARTITION_TEST, "SELECT count(*) FROM (", lost, " UNION ALL ", gained, ")")
