#include "sim/input/document/value.h"

#include <string.h>

#include "models/base/digest.h"

/* A map with more keys than this gets an index. */
enum {
    SCANNED_KEYS = 32
};

typedef struct {
    char *key; /* NULL in a list */
    const Value *item;
} Entry;

struct Value {
    gatomicrefcount references;
    ValueKind kind;
    Origin origin;
    union {
        bool truth;
        double number;
        char *text;
        struct {
            const OpaqueType *type;
            void *data;
        };
        struct {
            Entry *entries;
            GHashTable *positions; /* of each key, plus one */
            uint32_t count, capacity;
        };
    };
};

static Value *value_new(ValueKind kind, Origin origin)
{
    Value *value = g_new0(Value, 1);
    g_atomic_ref_count_init(&value->references);
    value->kind = kind;
    value->origin = origin;
    return value;
}

Value *value_new_null(Origin origin)
{
    return value_new(VALUE_NULL, origin);
}

Value *value_new_bool(Origin origin, bool truth)
{
    Value *value = value_new(VALUE_BOOL, origin);
    value->truth = truth;
    return value;
}

Value *value_new_number(Origin origin, double number)
{
    Value *value = value_new(VALUE_NUMBER, origin);
    value->number = number;
    return value;
}

Value *value_new_string(Origin origin, const char *text)
{
    Value *value = value_new(VALUE_STRING, origin);
    value->text = g_strdup(text);
    return value;
}

Value *value_new_list(Origin origin)
{
    return value_new(VALUE_LIST, origin);
}

Value *value_new_map(Origin origin)
{
    return value_new(VALUE_MAP, origin);
}

Value *value_new_opaque(Origin origin, const OpaqueType *type, void *data)
{
    Value *value = value_new(VALUE_OPAQUE, origin);
    value->type = type;
    value->data = data;
    return value;
}

static void add_entry(Value *value, const char *key, const Value *item)
{
    if (value->count == value->capacity) {
        value->capacity = MAX(2 * value->capacity, 2);
        value->entries = g_renew(Entry, value->entries, value->capacity);
    }
    value->entries[value->count++] = (Entry){g_strdup(key), item};
    if (key && value->count > SCANNED_KEYS) {
        if (!value->positions) {
            value->positions = g_hash_table_new(g_str_hash, g_str_equal);
        }
        for (guint i = g_hash_table_size(value->positions); i < value->count; i++) {
            g_hash_table_insert(value->positions, value->entries[i].key, GUINT_TO_POINTER(i + 1));
        }
    }
}

static Entry *find_entry(const Value *map, const char *key)
{
    if (map->positions) {
        const guint position = GPOINTER_TO_UINT(g_hash_table_lookup(map->positions, key));
        return position ? &map->entries[position - 1] : NULL;
    }
    for (uint32_t i = 0; i < map->count; i++) {
        if (strcmp(map->entries[i].key, key) == 0) {
            return &map->entries[i];
        }
    }
    return NULL;
}

void value_append(Value *list, const Value *item)
{
    g_assert(list->kind == VALUE_LIST && item);
    add_entry(list, NULL, item);
}

void value_put(Value *map, const char *key, const Value *item)
{
    g_assert(map->kind == VALUE_MAP && key && item);
    Entry *entry = find_entry(map, key);
    if (entry) {
        value_unref(entry->item);
        entry->item = item;
    } else {
        add_entry(map, key, item);
    }
}

static bool has_entries(const Value *value)
{
    return value && (value->kind == VALUE_LIST || value->kind == VALUE_MAP);
}

Value *value_copy(const Value *value)
{
    g_assert(has_entries(value));
    Value *copy = value_new(value->kind, value->origin);
    for (uint32_t i = 0; i < value->count; i++) {
        add_entry(copy, value->entries[i].key, value_ref(value->entries[i].item));
    }
    return copy;
}

const Value *value_ref(const Value *value)
{
    if (value) {
        g_atomic_ref_count_inc(&((Value *)value)->references);
    }
    return value;
}

void value_unref(const Value *value)
{
    Value *last = (Value *)value;
    if (!last || !g_atomic_ref_count_dec(&last->references)) {
        return;
    }
    if (last->kind == VALUE_STRING) {
        g_free(last->text);
    } else if (last->kind == VALUE_OPAQUE && last->type->release) {
        last->type->release(last->data);
    } else if (has_entries(last)) {
        g_clear_pointer(&last->positions, g_hash_table_unref);
        for (uint32_t i = 0; i < last->count; i++) {
            g_free(last->entries[i].key);
            value_unref(last->entries[i].item);
        }
        g_free(last->entries);
    }
    g_free(last);
}

ValueKind value_kind(const Value *value)
{
    return value ? value->kind : VALUE_NULL;
}

Origin value_origin(const Value *value)
{
    return value ? value->origin : (Origin){0};
}

bool value_bool(const Value *value)
{
    return value_kind(value) == VALUE_BOOL && value->truth;
}

double value_number(const Value *value)
{
    return value_kind(value) == VALUE_NUMBER ? value->number : 0;
}

const char *value_string(const Value *value)
{
    return value_kind(value) == VALUE_STRING ? value->text : NULL;
}

const void *value_opaque(const Value *value, const OpaqueType *type)
{
    return value_kind(value) == VALUE_OPAQUE && value->type == type ? value->data : NULL;
}

size_t value_count(const Value *value)
{
    return has_entries(value) ? value->count : 0;
}

const Value *value_at(const Value *value, size_t index)
{
    return index < value_count(value) ? value->entries[index].item : NULL;
}

const char *value_key_at(const Value *map, size_t index)
{
    return index < value_count(map) ? map->entries[index].key : NULL;
}

const Value *value_get(const Value *map, const char *key)
{
    const Entry *entry = value_kind(map) == VALUE_MAP ? find_entry(map, key) : NULL;
    return entry ? entry->item : NULL;
}

bool value_equal(const Value *a, const Value *b)
{
    const ValueKind kind = value_kind(a);
    if (kind != value_kind(b) || (kind == VALUE_LIST && a->count != b->count)) {
        return false;
    }
    if (!has_entries(a)) {
        return value_bool(a) == value_bool(b) && value_number(a) == value_number(b) &&
               g_strcmp0(value_string(a), value_string(b)) == 0 &&
               (kind != VALUE_OPAQUE || a->data == b->data);
    }
    bool equal = true;
    for (uint32_t i = 0; equal && i < a->count; i++) {
        const char *key = a->entries[i].key;
        equal = value_equal(a->entries[i].item, key ? value_get(b, key) : value_at(b, i));
    }
    for (uint32_t i = 0; equal && kind == VALUE_MAP && i < b->count; i++) {
        equal = value_kind(b->entries[i].item) == VALUE_NULL || value_get(a, b->entries[i].key);
    }
    return equal;
}

/* FNV-1a. */
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

uint64_t value_hash(const Value *value)
{
    const uint64_t start = UINT64_C(0xcbf29ce484222325) + value_kind(value);
    if (value_kind(value) == VALUE_STRING) {
        return hash_bytes(start, value->text, strlen(value->text));
    }
    if (!has_entries(value)) {
        const double number = value_bool(value) ? 1 : value_number(value);
        return hash_bytes(start, &number, sizeof number);
    }
    uint64_t hash = start;
    for (uint32_t i = 0; i < value->count; i++) {
        const Entry *entry = &value->entries[i];
        const uint64_t item = value_hash(entry->item);
        if (!entry->key) {
            hash = hash_bytes(hash, &item, sizeof item);
        } else if (value_kind(entry->item) != VALUE_NULL) {
            hash += hash_bytes(hash_bytes(start, entry->key, strlen(entry->key)), &item, sizeof item);
        }
    }
    return hash;
}

void value_digest(const Value *value, GChecksum *sum)
{
    digest_whole(sum, value_kind(value));
    if (value_kind(value) == VALUE_OPAQUE) {
        digest_text(sum, value->type->name);
        value->type->digest(value->data, sum);
    } else if (value_kind(value) == VALUE_STRING) {
        digest_text(sum, value->text);
    } else {
        DIGEST_NUMBERS(sum, value_bool(value), value_number(value), (double)value_count(value));
    }
    for (size_t i = 0; i < value_count(value); i++) {
        digest_text(sum, value_key_at(value, i) ? value_key_at(value, i) : "");
        value_digest(value_at(value, i), sum);
    }
}

char *value_describe(const Value *value)
{
    enum {
        SHOWN_CHARACTERS = 60
    };
    switch (value_kind(value)) {
    case VALUE_NULL:
        return g_strdup("nothing");
    case VALUE_BOOL:
        return g_strdup(value->truth ? "true" : "false");
    case VALUE_NUMBER:
        return g_strdup_printf("%.15g", value->number);
    case VALUE_STRING: {
        g_autofree char *valid = g_utf8_make_valid(value->text, -1);
        const glong length = g_utf8_strlen(valid, -1);
        g_autofree char *head = g_utf8_substring(valid, 0, MIN(length, SHOWN_CHARACTERS));
        /* A message is one line, and must not send control codes to the terminal. */
        for (char *next = head; *next; next++) {
            if (g_ascii_iscntrl(*next)) {
                *next = '?';
            }
        }
        return g_strdup_printf("\"%s%s\"", head, length > SHOWN_CHARACTERS ? "..." : "");
    }
    case VALUE_LIST:
        return g_strdup("a list");
    case VALUE_MAP:
        return g_strdup("a map");
    case VALUE_OPAQUE:
        return g_strdup(value->type->name);
    }
    g_assert_not_reached();
}

char *origin_text(Origin origin)
{
    const char *file = origin.file ? origin.file : "input";
    return origin.line > 0 ? g_strdup_printf("%s:%d", file, origin.line) : g_strdup(file);
}

void origin_fail(GError **error, Origin origin, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = origin_text(origin);
    g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s: %s", place, message);
}
