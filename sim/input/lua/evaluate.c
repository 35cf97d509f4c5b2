#include "sim/input/lua/evaluate.h"

#include <lauxlib.h>
#include <string.h>

#include "models/base/compare.h"
#include "sim/input/lua/function.h"
#include "sim/input/lua/key_lines.h"
#include "sim/input/lua/library.h"
#include "sim/spec/limits.h"

/* What things count for against the limit on nodes. */
enum {
    BYTES_PER_NODE = 32,
    NODES_PER_CURVE = 50,
};

typedef struct {
    const char *key; /* NULL: an index */
    lua_Integer index;
} Step;

/* Nothing here may raise a Lua error: tables are read raw, and no Lua object is made. */
typedef struct {
    Sandbox *sandbox;
    lua_State *lua;
    Program *program;
    GHashTable *key_lines;
    GHashTable *made; /* traces and functions by their address, so that each is read or tabulated once */
    Recipes recipes;
    int recipe_depth;
    Step path[LIMIT_DEPTH + 1];
    size_t depth;
    size_t nodes;
    GError **error;
} Converter;

static Value *convert(Converter *converter, int line);

/* Converts the item on top of the stack, and pops it. */
static Value *convert_item(Converter *converter, Step step, int line)
{
    converter->path[converter->depth++] = step;
    Value *value = convert(converter, line);
    converter->depth--;
    lua_pop(converter->lua, 1);
    return value;
}

static Value *convert_index(Converter *converter, lua_Integer index, int line)
{
    lua_rawgeti(converter->lua, -1, index);
    return convert_item(converter, (Step){.index = index}, line);
}

static const char *checked_text(Converter *converter, int index, Origin origin)
{
    size_t length;
    const char *text = lua_tolstring(converter->lua, index, &length);
    converter->nodes += length / BYTES_PER_NODE;
    if (length > (size_t)LIMIT_SCRIPT_STRING_MIB << 20) {
        origin_fail(converter->error, origin, "a string is over the limit of %d MiB",
                    LIMIT_SCRIPT_STRING_MIB);
        return NULL;
    }
    if (!g_utf8_validate_len(text, length, NULL)) {
        origin_fail(converter->error, origin, "a string holds bytes that are not text, expected UTF-8");
        return NULL;
    }
    return text;
}

static Value *convert_list(Converter *converter, lua_Integer count, Origin origin, int line)
{
    g_autoptr(Value) list = value_new_list(origin);
    for (lua_Integer index = 1; index <= count; index++) {
        const Value *item = convert_index(converter, index, line);
        if (!item) {
            return NULL;
        }
        value_append(list, item);
    }
    return g_steal_pointer(&list);
}

/* Looking a key up would make a Lua string of it, which may fail; so the items wait on the stack, and `slots`
 * tells where. */
static Value *convert_map(Converter *converter, size_t count, Origin origin, int line)
{
    lua_State *lua = converter->lua;
    const int table = lua_gettop(lua);
    if (count > LUAI_MAXSTACK || !lua_checkstack(lua, (int)count + LUA_MINSTACK)) {
        origin_fail(converter->error, origin, "a table has %zu keys, over Lua's limit of a million", count);
        return NULL;
    }
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    for (lua_pushnil(lua); lua_next(lua, table); lua_insert(lua, -2)) {
        const char *key = checked_text(converter, -2, origin);
        if (!key) {
            return NULL;
        }
        g_ptr_array_add(keys, (char *)key);
        g_hash_table_insert(slots, (char *)key, GINT_TO_POINTER(lua_gettop(lua) - 1));
    }
    g_ptr_array_sort(keys, compare_strings);
    g_autoptr(Value) map = value_new_map(origin);
    for (guint i = 0; i < keys->len; i++) {
        const char *key = keys->pdata[i];
        lua_pushvalue(lua, GPOINTER_TO_INT(g_hash_table_lookup(slots, key)));
        const Value *item =
            convert_item(converter, (Step){.key = key}, key_lines_find(converter->key_lines, line, key));
        if (!item) {
            return NULL;
        }
        value_put(map, key, item);
    }
    lua_settop(lua, table);
    return g_steal_pointer(&map);
}

static Value *convert_table(Converter *converter, int line)
{
    lua_State *lua = converter->lua;
    const Origin origin = sandbox_origin(converter->sandbox, line);
    size_t count = 0, named = 0, listed = 0;
    lua_Integer last = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        count++;
        named += lua_type(lua, -2) == LUA_TSTRING;
        if (lua_isinteger(lua, -2) && lua_tointeger(lua, -2) > 0) {
            listed++;
            last = MAX(last, lua_tointeger(lua, -2));
        }
    }
    if (named == count) {
        return convert_map(converter, count, origin, line);
    }
    if (listed == count && (size_t)last == count) {
        return convert_list(converter, last, origin, line);
    }
    origin_fail(converter->error, origin, "%s, expected either { key = value, ... } or { item, item, ... }",
                named > 0 ? "a table mixes named keys with other items"
                          : "a list has a hole or an odd index");
    return NULL;
}

static Value *convert_recipe(Converter *converter, int line)
{
    const void *address = lua_topointer(converter->lua, -1);
    const Value *known = g_hash_table_lookup(converter->made, address);
    converter->nodes += NODES_PER_CURVE;
    if (known) {
        return converter->recipes.again(known);
    }
    if (converter->recipe_depth++ == 0) {
        converter->recipes.noises = 0;
    }
    g_autoptr(Value) name = convert_index(converter, 1, line);
    g_autoptr(Value) argument = name ? convert_index(converter, 2, line) : NULL;
    converter->recipe_depth--;
    if (!argument) {
        return NULL;
    }
    Value *value =
        converter->recipes.make(&converter->recipes, value_string(name), argument, converter->error);
    if (value && strcmp(value_string(name), "curve.trace") == 0) {
        g_hash_table_insert(converter->made, (void *)address, (void *)value_ref(value));
    }
    return value;
}

static Value *convert_function(Converter *converter, int line)
{
    const void *address = lua_topointer(converter->lua, -1);
    const Value *known = g_hash_table_lookup(converter->made, address);
    converter->nodes += NODES_PER_CURVE;
    if (known) {
        return function_again(known);
    }
    const int written = sandbox_function_line(converter->sandbox);
    const Origin origin = sandbox_origin(converter->sandbox, written > 0 ? written : line);
    Value *path = value_new_list(origin);
    for (size_t i = 0; i < converter->depth; i++) {
        const Step step = converter->path[i];
        value_append(path, step.key ? value_new_string(origin, step.key)
                                    : value_new_number(origin, (double)step.index));
        converter->nodes += 1 + (step.key ? strlen(step.key) / BYTES_PER_NODE : 0);
    }
    Value *value = function_new(converter->program, origin, path);
    g_hash_table_insert(converter->made, (void *)address, (void *)value_ref(value));
    return value;
}

/* The value on top of the stack, which is written on `line` unless it knows better. */
static Value *convert(Converter *converter, int line)
{
    lua_State *lua = converter->lua;
    const Origin origin = sandbox_origin(converter->sandbox, line);
    if (converter->depth >= LIMIT_DEPTH || !lua_checkstack(lua, LUA_MINSTACK)) {
        origin_fail(converter->error, origin,
                    "tables or curves are nested deeper than the limit of %d; does one hold itself?",
                    LIMIT_DEPTH);
        return NULL;
    }
    if (++converter->nodes > LIMIT_NODES_EXPANDED) {
        origin_fail(converter->error, origin,
                    "the result is over the limit of %d million values, with each use of a table or string "
                    "counted, and %d bytes of text as one",
                    LIMIT_NODES_EXPANDED / 1000000, BYTES_PER_NODE);
        return NULL;
    }
    switch (lua_type(lua, -1)) {
    case LUA_TBOOLEAN:
        return value_new_bool(origin, lua_toboolean(lua, -1));
    case LUA_TNUMBER:
        return value_new_number(origin, lua_tonumber(lua, -1));
    case LUA_TSTRING: {
        const char *text = checked_text(converter, -1, origin);
        return text ? value_new_string(origin, text) : NULL;
    }
    case LUA_TFUNCTION:
        return convert_function(converter, line);
    case LUA_TTABLE: {
        const int made = sandbox_table_line(converter->sandbox, -1);
        line = made > 0 ? made : line;
        return library_is_recipe(lua, -1) ? convert_recipe(converter, line) : convert_table(converter, line);
    }
    default:
        return value_new_null(origin);
    }
}

Value *evaluate_source(const Source *source, Recipes recipes, GError **error)
{
    g_autoptr(Sandbox) sandbox = sandbox_run(source, true, error);
    if (!sandbox) {
        return NULL;
    }
    g_autoptr(Program) program = program_new(source);
    g_autoptr(GHashTable) key_lines = key_lines_scan(source->text);
    g_autoptr(GHashTable) made = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)value_unref);
    GError *failure = NULL;
    Converter converter = {.sandbox = sandbox,
                           .lua = sandbox_lua(sandbox),
                           .program = program,
                           .key_lines = key_lines,
                           .made = made,
                           .recipes = recipes,
                           .error = &failure};
    Value *value = convert(&converter, 0);
    if (!value) {
        g_propagate_error(error, failure);
    }
    return value;
}
