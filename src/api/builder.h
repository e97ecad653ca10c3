/* Turning a frame's recipe into the parsed plan that SQL would give. Private to this folder. */
#ifndef PLANLAB_API_BUILDER_H
#define PLANLAB_API_BUILDER_H

#include "api/handles.h"
#include "base/map.h"

struct Builder {
    Context *cx;
    /* By the hash of a frame's name: how many columns of the operators above are bound to it. Only
     * a frame with some gets a NamedFrame. */
    Map uses;
    ARRAY(size_t *) counted; /* what was added to, so that it can be taken back */

    Map surveyed;            /* by address: what is known of each frame */
    bool shares;             /* a frame that is used twice becomes a CTE */
    NodeBuilder definitions; /* of those, each after the ones that it reads */
};

static inline StringList list_of(planlab_list items) {
    StringList list = {(const char **)items, 0};
    while (items && items[list.count]) {
        list.count++;
    }
    return list;
}

/* An item of a select list. Parse a frame's expressions before building its inputs. */
Node *builder_item(Builder *builder, const char *text);

/* Notes the frames that an expression's columns are bound to. */
Node *builder_note(Builder *builder, Node *expression);

/* `opposite` is the other input of a join, or NULL. */
Node *builder_input(Builder *builder, const planlab_frame *frame, const planlab_frame *opposite);

/* The plan of a view that a frame's SQL names. */
Node *builder_view(Builder *builder, const planlab_frame *frame);

#endif
