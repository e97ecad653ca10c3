/* Matches the arguments of a call against the forms of its function.
 *
 *     "=binary, int -> binary; string, int, int? -> string"
 *
 * The first form that fits is taken. A parameter is one of
 *
 *     int, date, ...   that type, or what casts to it implicitly
 *     numeric, ...     a class of types from the table below; the argument keeps its own
 *     T, [T]           any type, or an array of it; all are widened to one T
 *
 * A leading `=` allows no cast, not even of NULL. A trailing `!` asks for a constant, then `?`
 * makes the parameter optional and `*` repeats it. The result is a type, T, an array of either,
 * `same` as the first argument, or `_` if `refine` sets it. */
#include "types/function.h"

#include "types/characters.h"
#include "types/coercion.h"

#include <stdarg.h>
#include <stdio.h>

#define KIND(name) (1U << TYPE_##name)
#define INTEGRAL (KIND(TINYINT) | KIND(SMALLINT) | KIND(INT) | KIND(BIGINT))

typedef struct TypeClass {
    char name[16];
    unsigned members;   /* kinds that are taken as they are */
    Type fallback;      /* what NULL becomes */
    unsigned converted; /* other kinds that become the fallback; 0 for all that implicitly can */
} TypeClass;

#define PLAIN(name, kind) {name, KIND(kind), {TYPE_##kind, 0, 0, 0, 0}, 0}

static const TypeClass type_classes[] = {
    PLAIN("string", STRING),
    PLAIN("int", INT),
    PLAIN("double", DOUBLE),
    PLAIN("bigint", BIGINT),
    PLAIN("boolean", BOOLEAN),
    PLAIN("date", DATE),
    PLAIN("float", FLOAT),
    PLAIN("binary", BINARY),
    PLAIN("tinyint", TINYINT),
    PLAIN("timestamp", TIMESTAMP),
    PLAIN("timestamp_ntz", TIMESTAMP_NTZ),
    {"any", ~0U, {.kind = TYPE_VOID}, KIND(VOID)},
    {"integral", INTEGRAL, {.kind = TYPE_INT}, KIND(VOID)},
    {"decimal", KIND(DECIMAL), {.kind = TYPE_DECIMAL, .precision = 38, .scale = 18}, KIND(VOID)},
    {"numeric",
     INTEGRAL | KIND(DECIMAL) | KIND(FLOAT) | KIND(DOUBLE),
     {.kind = TYPE_DOUBLE},
     KIND(STRING)},
    {"seconds", 0, {.kind = TYPE_DECIMAL, .precision = 18, .scale = 6}, 0},
    {"days", KIND(INT), {.kind = TYPE_INT}, KIND(TINYINT) | KIND(SMALLINT) | KIND(STRING)},
    {"datetime", KIND(TIMESTAMP) | KIND(TIMESTAMP_NTZ), {.kind = TYPE_TIMESTAMP}, 0},
    {"year_month",
     KIND(YEAR_MONTH),
     {.kind = TYPE_YEAR_MONTH, .precision = UNIT_YEAR, .scale = UNIT_MONTH},
     KIND(VOID)},
    {"day_time",
     KIND(DAY_TIME),
     {.kind = TYPE_DAY_TIME, .precision = UNIT_DAY, .scale = UNIT_SECOND},
     KIND(VOID)},
    {"interval",
     KIND(YEAR_MONTH) | KIND(DAY_TIME),
     {.kind = TYPE_DAY_TIME, .precision = UNIT_DAY, .scale = UNIT_SECOND},
     KIND(VOID)},
    {"array", KIND(ARRAY), {.kind = TYPE_ARRAY, .leaf = TYPE_VOID, .depth = 1}, KIND(VOID)},
};

typedef struct Parameter {
    const TypeClass *type_class; /* NULL for T, `same` and `_` */
    char initial;
    bool exact, array, constant, optional, repeats;
} Parameter;

enum { MOST_PARAMETERS = 8 };

typedef struct Form {
    Parameter parameters[MOST_PARAMETERS];
    const char *result; /* read only if the form fits */
    size_t count, required;
} Form;

static bool take(const char **at, char wanted) {
    bool found = **at == wanted;
    *at += found;
    return found;
}

static Parameter read_parameter(const char **at) {
    Parameter parameter = {};
    take(at, ' ');
    parameter.exact = take(at, '=');
    parameter.array = take(at, '[');
    const char *word = *at;
    while (ascii_is_letter(**at) || **at == '_') {
        ++*at;
    }
    size_t length = (size_t)(*at - word);
    uint64_t start =
        load_few_bytes(word, MIN(length, 8)); /* with the length, it tells them apart */
    parameter.initial = *word;
    for (size_t i = 0; i < COUNT_OF(type_classes) && !parameter.type_class; i++) {
        const char *name = type_classes[i].name;
        if (load_few_bytes(name, 8) == start && name[length] == '\0' &&
            (length <= 8 || name[length - 1] != '\0')) {
            parameter.type_class = &type_classes[i];
        }
    }
    take(at, ']');
    parameter.constant = take(at, '!');
    parameter.repeats = take(at, '*');
    parameter.optional = take(at, '?') || parameter.repeats;
    take(at, ',');
    take(at, ' ');
    return parameter;
}

static void read_form(const char **at, Form *form) {
    form->count = form->required = 0;
    while (!take(at, '-')) {
        Parameter parameter = read_parameter(at);
        form->parameters[form->count++] = parameter;
        form->required += !parameter.optional;
    }
    form->result = *at + 1;
    *at = strchrnul(*at, ';');
    take(at, ';');
    take(at, ' ');
}

static bool takes_count(const Form *form, size_t count) {
    return count >= form->required &&
           (count <= form->count || (form->count > 0 && form->parameters[form->count - 1].repeats));
}

static const Parameter *parameter_at(const Form *form, size_t position) {
    return &form->parameters[MIN(position, form->count - 1)];
}

static Type convert_to_class(const TypeClass *type_class, Type given, bool exact) {
    if (type_class->members >> given.kind & 1) {
        return given;
    }
    bool converts = type_class->converted ? (type_class->converted | KIND(VOID)) >> given.kind & 1
                                          : cast_allowed_implicitly(given, type_class->fallback);
    return converts && !exact ? type_class->fallback : type_of(TYPE_UNKNOWN);
}

static Type wrapped(const Parameter *parameter, Type type) {
    return parameter->array ? type_array_of(type) : type;
}

static bool match_form(const Form *form, Signature *signature) {
    Type shared = type_of(TYPE_VOID);
    signature->must_be_constant = 0;
    for (size_t i = 0; i < signature->count; i++) {
        const Parameter *parameter = parameter_at(form, i);
        Type given = signature->given[i];
        if (parameter->array && given.kind == TYPE_ARRAY) {
            given = type_element(given);
        } else if (parameter->array && (given.kind != TYPE_VOID || parameter->exact)) {
            return false;
        }
        Type wanted = parameter->type_class
                          ? convert_to_class(parameter->type_class, given,
                                             parameter->exact && !parameter->array)
                          : (shared = type_wider_strictly(shared, given));
        if (wanted.kind == TYPE_UNKNOWN) {
            return false;
        }
        signature->wanted[i] = wrapped(parameter, wanted);
        signature->must_be_constant |= parameter->constant ? 1U << i : 0;
    }
    for (size_t i = 0; i < signature->count; i++) {
        if (!parameter_at(form, i)->type_class) {
            signature->wanted[i] = wrapped(parameter_at(form, i), shared);
        }
    }
    Parameter result = read_parameter(&(const char *){form->result});
    Type type = result.type_class       ? result.type_class->fallback
                : result.initial == 's' ? signature->wanted[0]
                                        : shared;
    signature->result = wrapped(&result, type);
    return !result.array || type.depth < ARRAY_MAX_DEPTH;
}

const char *signature_types(Context *cx, const Signature *signature) {
    Text text = text_make(cx);
    for (size_t i = 0; i < MIN(signature->count, 20); i++) {
        text_format(&text, "%s%s", i ? ", " : "", type_name(cx, signature->given[i]));
    }
    return text_string(&text);
}

/* The forms as a user reads them: "f(string, int) or f(binary)". */
static const char *describe_forms(Context *cx, const Function *function) {
    Text text = text_make(cx);
    Form form;
    for (const char *at = function->forms; *at;) {
        read_form(&at, &form);
        text_format(&text, "%s%s(", text.length ? " or " : "", function->name);
        for (size_t i = 0; i < form.count; i++) {
            const Parameter *parameter = &form.parameters[i];
            const char *name = parameter->type_class ? parameter->type_class->name : "T";
            name = parameter->array ? string_format(cx, "array<%s>", name) : name;
            text_format(&text, "%s%s%s%s%s", parameter->optional ? "[" : "", i ? ", " : "", name,
                        parameter->repeats ? ", ..." : "", parameter->optional ? "]" : "");
        }
        text_add_char(&text, ')');
    }
    return text_string(&text);
}

bool function_resolve(Context *cx, const Function *function, Signature *signature) {
    signature->wanted = NEW_UNINITIALIZED(cx, Type, signature->count);
    bool count_fits = false;
    Form form;
    for (const char *at = function->forms; *at;) {
        read_form(&at, &form);
        if (takes_count(&form, signature->count)) {
            count_fits = true;
            if (match_form(&form, signature)) {
                return !function->refine || function->refine(cx, function, signature);
            }
        }
    }
    if (!count_fits) {
        return signature_reject(cx, signature, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                                "`%s` can't take %zu argument%s. Call it as %s.", function->name,
                                signature->count, signature->count == 1 ? "" : "s",
                                describe_forms(cx, function));
    }
    return signature_reject(cx, signature, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                            "`%s` can't take (%s). Call it as %s.", function->name,
                            signature_types(cx, signature), describe_forms(cx, function));
}

const Value *signature_constant(const Signature *signature, size_t position) {
    if (position >= signature->count || !signature->constants[position]) {
        return nullptr;
    }
    bool coerced =
        !signature->wanted || type_equal(signature->given[position], signature->wanted[position]);
    return coerced && !signature->constants[position]->is_null ? signature->constants[position]
                                                               : nullptr;
}

bool signature_reject(Context *cx, Signature *signature, const char *error_class,
                      const char *format, ...) {
    char message[sizeof cx->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    signature->error_class = error_class;
    signature->error_message = string_copy(cx, message);
    return false;
}

Value invocation_fail(Invocation *call, const char *error_class, const char *format, ...) {
    if (call->trying) {
        return value_null();
    }
    char message[sizeof call->cx->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    raise_error_at(call->cx, call->span, error_class, "%s", message);
}

Value value_of_text(const Text *text) {
    if (text->length > LONGEST_RESULT) {
        raise_error(text->cx, "COLLECTION_SIZE_LIMIT_EXCEEDED.FUNCTION",
                    "A string would have %zu bytes; the limit is %d.", text->length,
                    LONGEST_RESULT);
    }
    return value_string(string_view(text->data, text->length));
}

typedef struct Compiled {
    Arena *arena;
    String text;
    void *result;
} Compiled;

void *compiled_once(Invocation *call, const String *text, Compiler *compile,
                    const Value *arguments) {
    Compiled *compiled = call->state;
    if (compiled && compiled->result && string_equal(&compiled->text, text)) {
        return compiled->result;
    }
    Context *cx = call->cx;
    Arena *scratch = cx->arena;
    Span span = cx->span;
    cx->arena = call->lasting;
    if (!compiled) {
        compiled = call->state = NEW(cx, Compiled);
    } else {
        /* The text varies, so each one replaces the last in an arena of their own. */
        cx->arena = compiled->arena =
            compiled->arena ? compiled->arena : arena_child(cx, cx->arena);
        compiled->result = nullptr;
        arena_reset(compiled->arena);
    }
    cx->span = call->span;
    compiled->text = value_copy(cx, cx->arena, type_of(TYPE_STRING), value_string(*text)).string;
    compiled->result = compile(call, chars_of(&compiled->text), arguments);
    cx->arena = scratch;
    cx->span = span;
    return compiled->result;
}
