/* Reading Thrift's compact protocol into the structs that a table describes. */
#include "storage/parquet/thrift.h"

typedef enum Wire {
    WIRE_STOP,
    WIRE_TRUE,
    WIRE_FALSE,
    WIRE_BYTE,
    WIRE_I16,
    WIRE_I32,
    WIRE_I64,
    WIRE_DOUBLE,
    WIRE_BINARY,
    WIRE_LIST,
    WIRE_SET,
    WIRE_MAP,
    WIRE_STRUCT,
    WIRE_UUID,
    WIRE_BOOLEAN_ITEM = 16, /* in a collection a boolean takes a byte; in a struct it takes none */
} Wire;

enum { MAX_NESTING = 32, FIRST_LIST_CAPACITY = 1024 };

typedef struct Thrift {
    Context *cx;
    Bytes input;
    int depth;
} Thrift;

typedef THRIFT_LIST(char) AnyList;

static const ThriftField ignored = {.kind = THRIFT_IGNORED};
static const ThriftStruct any_struct = {};
static const ThriftStruct any_union = {.size = sizeof(int64_t), .is_union = true};

static bool read_value(Thrift *thrift, Wire wire, const ThriftField *field, void *into);

static bool read_byte(Thrift *thrift, uint8_t *byte) {
    Bytes taken;
    if (!bytes_take(&thrift->input, 1, &taken)) {
        return false;
    }
    *byte = taken.data[0];
    return true;
}

static Wire item_wire(unsigned nibble) {
    return nibble == WIRE_TRUE || nibble == WIRE_FALSE ? WIRE_BOOLEAN_ITEM : (Wire)nibble;
}

static bool read_integer(Thrift *thrift, Wire wire, int64_t *into) {
    uint8_t byte = 0;
    uint64_t number = 0;
    bool read = true;
    if (wire == WIRE_TRUE || wire == WIRE_FALSE) {
        *into = wire == WIRE_TRUE;
    } else if (wire == WIRE_BYTE || wire == WIRE_BOOLEAN_ITEM) {
        read = read_byte(thrift, &byte);
        *into = wire == WIRE_BYTE ? (int64_t)(int8_t)byte : byte == WIRE_TRUE;
    } else {
        read = bytes_take_varint(&thrift->input, &number);
        *into = from_zigzag(number);
    }
    return read && (wire == WIRE_I64 || (*into >= INT32_MIN && *into <= INT32_MAX));
}

static void mark_absent(const ThriftField *field, char *into) {
    if (field->is_list) {
        *(AnyList *)into = (AnyList){};
    } else if (field->kind == THRIFT_BYTES) {
        *(Bytes *)into = (Bytes){};
    } else if (field->kind == THRIFT_STRUCT) {
        const ThriftStruct *shape = field->members;
        if (shape->is_union) {
            *(int64_t *)into = THRIFT_ABSENT;
        }
        for (size_t id = 0; id < shape->field_count; id++) {
            mark_absent(&shape->fields[id], into + shape->fields[id].offset);
        }
    } else if (field->kind != THRIFT_IGNORED) {
        *(int64_t *)into = THRIFT_ABSENT;
    }
}

/* A list grows as its items prove to be there, so a false count takes no memory. */
static bool read_list(Thrift *thrift, const ThriftField *field, AnyList *into) {
    uint8_t head = 0;
    if (!read_byte(thrift, &head)) {
        return false;
    }
    uint64_t count = head >> 4;
    if (count == 15 && !bytes_take_varint(&thrift->input, &count)) {
        return false;
    }
    ThriftField item = {.kind = field->kind, .members = field->members};
    size_t size = item.kind == THRIFT_STRUCT  ? item.members->size
                  : item.kind == THRIFT_BYTES ? sizeof(Bytes)
                                              : sizeof(int64_t);
    char *items = nullptr;
    for (size_t i = 0, capacity = 0; i < count; i++) {
        if (into && i == capacity) {
            capacity = MIN(count, MAX(4 * capacity, (size_t)FIRST_LIST_CAPACITY));
            char *larger = allocate(thrift->cx, array_size(capacity, size));
            if (items) {
                memcpy(larger, items, i * size);
                arena_release(thrift->cx->arena, items, i * size);
            }
            items = larger;
        }
        if (!read_value(thrift, item_wire(head & 15), &item, into ? items + i * size : nullptr)) {
            return false;
        }
    }
    if (into) {
        *into = (AnyList){items, count};
    }
    return true;
}

static bool skip_map(Thrift *thrift) {
    uint64_t count = 0;
    uint8_t wires = 0;
    bool read = bytes_take_varint(&thrift->input, &count) && (!count || read_byte(thrift, &wires));
    for (uint64_t i = 0; read && i < count; i++) {
        read = read_value(thrift, item_wire(wires >> 4), &ignored, nullptr) &&
               read_value(thrift, item_wire(wires & 15), &ignored, nullptr);
    }
    return read;
}

static bool read_struct(Thrift *thrift, const ThriftStruct *shape, char *into) {
    uint32_t seen = 0;
    int64_t id = THRIFT_ABSENT;
    for (int64_t last = 0;; last = id) {
        uint8_t head = 0;
        if (!read_byte(thrift, &head)) {
            return false;
        }
        if (head == WIRE_STOP) {
            break;
        }
        id = last + (head >> 4);
        if (head >> 4 == 0 && !read_integer(thrift, WIRE_I16, &id)) {
            return false;
        }
        const ThriftField *field =
            (uint64_t)id < shape->field_count ? &shape->fields[id] : &ignored;
        bool wanted = field->kind != THRIFT_IGNORED;
        if (!read_value(thrift, head & 15, field, wanted ? into + field->offset : nullptr)) {
            return false;
        }
        seen |= wanted ? 1U << id : 0;
    }
    if (shape->is_union) {
        *(int64_t *)into = id;
    }
    for (size_t i = 0; i < shape->field_count; i++) {
        if (!(seen >> i & 1)) {
            if (shape->fields[i].required) {
                return false;
            }
            mark_absent(&shape->fields[i], into + shape->fields[i].offset);
        }
    }
    return true;
}

static bool read_nested(Thrift *thrift, Wire wire, const ThriftField *field, void *into) {
    if (wire == WIRE_MAP) {
        return !into && skip_map(thrift);
    }
    if (wire != WIRE_STRUCT) {
        return (!into || field->is_list) && read_list(thrift, field, into);
    }
    const ThriftStruct *shape = !into                          ? &any_struct
                                : field->kind == THRIFT_CHOICE ? &any_union
                                                               : field->members;
    return shape && !field->is_list && read_struct(thrift, shape, into);
}

/* `into` is NULL for a value that is passed over. */
static bool read_value(Thrift *thrift, Wire wire, const ThriftField *field, void *into) {
    if (wire >= WIRE_LIST && wire <= WIRE_STRUCT) {
        bool read = ++thrift->depth <= MAX_NESTING && read_nested(thrift, wire, field, into);
        thrift->depth--;
        return read;
    }
    if (field->is_list) {
        return false;
    }
    if ((wire >= WIRE_TRUE && wire <= WIRE_I64) || wire == WIRE_BOOLEAN_ITEM) {
        int64_t unused = 0;
        return (!into || field->kind == THRIFT_INTEGER) &&
               read_integer(thrift, wire, into ? into : &unused);
    }
    Bytes unused;
    if (wire == WIRE_BINARY) {
        uint64_t size = 0;
        return (!into || field->kind == THRIFT_BYTES) && bytes_take_varint(&thrift->input, &size) &&
               bytes_take(&thrift->input, size, into ? into : &unused);
    }
    return !into && (wire == WIRE_DOUBLE || wire == WIRE_UUID) &&
           bytes_take(&thrift->input, wire == WIRE_DOUBLE ? 8 : 16, &unused);
}

bool thrift_read(Context *cx, Bytes *input, const ThriftStruct *shape, void *into) {
    Thrift thrift = {.cx = cx, .input = *input};
    bool read = read_struct(&thrift, shape, into);
    *input = thrift.input;
    return read;
}
