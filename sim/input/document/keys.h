/* Tables of keys. A row is all that is said about a key: its check, its default, where it is stored, its line
 * under the assumptions, its annotation for editors and its entry in docs/keys.md come from it.
 *
 *     {"pod_start", KEY_DURATION(ControlSpec, pod_start_ms, 0, DAY_MS), "2s", "from scheduled to running"},
 *
 * After the name and one of the KEY_ macros stand the default and the help; the other members go by name. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/format.h"

typedef struct Key Key;
typedef struct KeySection KeySection;

typedef struct {
    const char *annotation;
    void (*read)(const Key *key, const Field *field, void *place); /* the field is present */
    ShortText (*show)(const Key *key, const void *place);          /* may be NULL */
} KeyType;

struct Key {
    const char *name;
    const KeyType *type;       /* NULL: it has a reader of its own */
    const char *annotation;    /* in place of its type's; "@" stands for its words, or its section's class */
    const char *const *words;  /* to choose from */
    const KeySection *section; /* of the tables that it holds */
    size_t offset, size;       /* of its member; a size of 0: it is only checked */
    double least, most;        /* a duration's are in ms */
    const char *fallback;      /* its default, as a user would write it; NULL: the member keeps its value */
    const char *help;          /* a phrase, or NULL where the name says it all */
    const char *usual;         /* the default in words, where it depends on other things */
    const char *endless;       /* the word for no limit, such as "never" */
    const char *no_effect;     /* why, for a key that is only accepted */
    bool required;
    unsigned listed; /* its default is an assumption under any of these conditions, which are its section's */
};

enum {
    KEY_ALWAYS = 1 /* the first condition of every section */
};

struct KeySection {
    const char *class_name, *title;
    const Key *keys;                /* they end with an empty row */
    const KeySection *const *parts; /* further keys of the same map, which others store; or NULL */
    bool has_dashes;                /* "_" may stand for "-" in its names */
    const char *summary;         /* what a message calls any of its keys, where they are too many to list */
    void *(*new_defaults)(void); /* where a model has the defaults: a target with them, to be shown */
};

extern const KeyType KEY_TYPE_BOOL, KEY_TYPE_INTEGER, KEY_TYPE_NUMBER, KEY_TYPE_FRACTION, KEY_TYPE_MS,
    KEY_TYPE_SECONDS, KEY_TYPE_EXACT_SECONDS, KEY_TYPE_CHOICE, KEY_TYPE_TEXT;

/* A member of the wrong type does not compile. A choice is stored as its index, in an enum or a bool. Text
 * stays the document's. */
// clang-format off
#define KEY_ROWS(...) ((const Key[]){__VA_ARGS__, {0}})
#define KEY_PARTS(...) ((const KeySection *const[]){__VA_ARGS__, NULL})
#define KEY_AT(Struct, member, low, high, ...) \
    .type = _Generic(((Struct *)0)->member, __VA_ARGS__), .offset = offsetof(Struct, member), \
    .size = sizeof(((Struct *)0)->member), .least = (double)(low), .most = (double)(high)
#define KEY_BOOL(Struct, member) KEY_AT(Struct, member, 0, 0, bool: &KEY_TYPE_BOOL)
#define KEY_INTEGER(Struct, member, low, high) KEY_AT(Struct, member, low, high, int32_t: &KEY_TYPE_INTEGER)
#define KEY_NUMBER(Struct, member, low, high) KEY_AT(Struct, member, low, high, double: &KEY_TYPE_NUMBER)
#define KEY_FRACTION(Struct, member, high) KEY_AT(Struct, member, 0, high, double: &KEY_TYPE_FRACTION)
#define KEY_DURATION(Struct, member, low_ms, high_ms) \
    KEY_AT(Struct, member, low_ms, high_ms, TimeMs: &KEY_TYPE_MS, double: &KEY_TYPE_SECONDS)
#define KEY_EXACT_SECONDS(Struct, member) KEY_AT(Struct, member, 0, 0, double: &KEY_TYPE_EXACT_SECONDS)
#define KEY_CHOICE(Struct, member, choices) .words = (choices), KEY_AT(Struct, member, 0, 0, default: &KEY_TYPE_CHOICE)
#define KEY_TEXT(Struct, member) KEY_AT(Struct, member, 0, 0, const char *: &KEY_TYPE_TEXT)
#define KEY_OWN(lua_type) .annotation = (lua_type), .most = 0
#define KEY_TABLE(lua_type, keys) .section = &(keys), KEY_OWN(lua_type)
// clang-format on

/* Among the keys of the section and of its parts; NULL if there is none. */
const Key *keys_find(const KeySection *section, const char *name);

/* The key in `map`, however it is spelt there. */
Field keys_field(const KeySection *section, const Key *key, const Field *map);

bool keys_written(const Field *map, const char *name);

/* Refuses any key that neither the section nor its parts have, and suggests the nearest. */
void keys_allow(const KeySection *section, const Field *map);

/* Checks `field`, or takes the default if it is absent, and puts the value into the key's member. */
void key_store(const Key *key, const Field *field, void *target);

/* The same for each of the section's own keys. `map` may be absent. */
void keys_store(const KeySection *section, const Field *map, void *target);

/* Allows, then stores. */
void keys_read(const KeySection *section, const Field *map, void *target);

/* The key's value in `target`, or its default where its type cannot be shown. */
ShortText key_show(const Key *key, const void *target);

/* Whether `map` leaves it out, and it is to be listed under these conditions. */
bool key_is_assumed(const Key *key, const Field *map, unsigned conditions);

/* "key value, key value" of all such keys; NULL if there is none. For the caller to free. */
char *keys_assumed(const KeySection *section, const Field *map, const void *target, unsigned conditions);

/* The default for documents; NULL if there is none. For the caller to free. */
char *key_default_text(const KeySection *section, const Key *key);

/* Adds the section and all that it leads to, unless they are there. */
void keys_list_sections(const KeySection *section, GPtrArray *sections);
