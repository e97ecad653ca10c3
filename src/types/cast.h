/* What CAST does to one value. types/coercion.h says which casts exist. */
#ifndef PLANLAB_TYPES_CAST_H
#define PLANLAB_TYPES_CAST_H

#include "types/coercion.h"
#include "types/function.h"

/* New strings and arrays go in `cx->arena`. NULL stays NULL. */
Value cast_value(Context *cx, Type from, Type to, Value value);
Value try_cast_value(Context *cx, Type from, Type to, Value value); /* NULL for a failure */

/* What epoch, now, today, yesterday or tomorrow is as a date or a timestamp; NULL for other text.
 * Only a constant is read so. */
Value named_moment(Context *cx, Chars text, Type type);

/* A cast as a scalar operation, from `call->types[0]` to `call->result`. */
Value scalar_cast(Invocation *call, const Value *arguments);

#endif
