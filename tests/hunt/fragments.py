"""SQL text as a tree, in which each part knows what simpler parts could stand in its place."""


class Sql:
    def __init__(self, *parts, type_name=None, simpler=()):
        self.parts, self.type_name, self.simpler = list(parts), type_name, list(simpler)

    def __str__(self):
        return "".join(map(str, self.parts))

    def walk(self):
        yield self
        for part in self.parts:
            if isinstance(part, Sql):
                yield from part.walk()


def optional(*parts):
    return Sql(*parts, simpler=[""])


def listed(items, separator=", "):
    return Sql(*[part for item in items for part in (separator, item)][1:])
