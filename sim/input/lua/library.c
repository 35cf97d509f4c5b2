#include "sim/input/lua/library.h"

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

#include "models/base/compare.h"
#include "sim/input/document/field.h"
#include "sim/input/document/suggest.h"
#include "sim/input/lua/constructors.h"

enum {
    HINT_MOST_BYTES = 1024,
    MOST_SUGGESTIONS = 256,
};

/* Keys of the registry, by their addresses. */
static const char RECIPE_KEY, SEED_KEY;

/* The part of the library that is written in Lua. Its arguments come from library_open. */
// clang-format off
static const char PRELUDE[] =
    "local raw_next, raw_sort, raw_setmetatable, seed = next, table.sort, setmetatable, math.randomseed\n"
    "local function before(a, b)\n"
    "  local kind = type(a)\n"
    "  if kind ~= type(b) then return kind < type(b) end\n"
    "  if kind == 'number' or kind == 'string' then return a < b end\n"
    "  if kind == 'boolean' then return b and not a end\n"
    "  error('keys of type ' .. kind .. ' have no fixed order, expected numbers or strings')\n"
    "end\n"
    "function pairs(t)\n"
    "  local keys, i = {}, 0\n"
    "  for key in raw_next, t do keys[#keys + 1] = key end\n"
    "  raw_sort(keys, before)\n"
    "  return function()\n"
    "    repeat i = i + 1 until keys[i] == nil or t[keys[i]] ~= nil\n"
    "    if keys[i] ~= nil then return keys[i], t[keys[i]] end\n"
    "  end\n"
    "end\n"
    "function next(t, last)\n"
    "  local least\n"
    "  for key in raw_next, t do\n"
    "    if last == nil or key ~= last and before(last, key) then\n"
    "      if least == nil or before(key, least) then least = key end\n"
    "    end\n"
    "  end\n"
    "  if least == nil then return nil end\n"
    "  return least, t[least]\n"
    "end\n"
    "function table.sort(list, less)\n"
    "  less = less or function(a, b) return a < b end\n"
    "  local items, order = table.move(list, 1, #list, 1, {}), {}\n"
    "  for i = 1, #list do order[i] = i end\n"
    "  raw_sort(order, function(a, b)\n"
    "    return less(items[a], items[b]) or a < b and not less(items[b], items[a])\n"
    "  end)\n"
    "  for i = 1, #order do list[i] = items[order[i]] end\n"
    "end\n"
    "function math.randomseed(first, second) seed(first or 0, second) end\n"
    /* No hook runs in a finalizer, so nothing could stop one. */
    "function setmetatable(t, meta)\n"
    "  if type(meta) == 'table' and rawget(meta, '__gc') ~= nil then error('__gc is not available') end\n"
    "  return raw_setmetatable(t, meta)\n"
    "end\n"
    "local Recipe, constructors, unknown, framed = ...\n"
    "local function recipe(name, argument) return raw_setmetatable({ name, argument }, Recipe) end\n"
    "local function combine(operator, a, b)\n"
    "  local parts = {}\n"
    "  for _, part in ipairs { a or false, b or false } do\n"
    "    local own = getmetatable(part) == Recipe and part[1] == operator and part[2] or { part }\n"
    "    table.move(own, 1, #own, #parts + 1, parts)\n"
    "  end\n"
    "  return recipe(operator, parts)\n"
    "end\n"
    "function Recipe.__add(a, b) return combine('+', a, b) end\n"
    "function Recipe.__mul(a, b) return combine('*', a, b) end\n"
    "function Recipe.__div(a, b)\n"
    "  if type(b) ~= 'number' then error('a curve can only be divided by a number') end\n"
    "  return combine('*', a, 1 / b)\n"
    "end\n"
    "function Recipe.__sub() error('curves add and multiply, and cannot be subtracted') end\n"
    "curve, dist = {}, {}\n"
    "for _, name in ipairs(constructors) do\n"
    "  local family, member = name:match('(.*)%.(.*)')\n"
    "  _G[family][member] = framed(function(argument, extra)\n"
    "    if extra ~= nil then error(name .. ' takes one argument') end\n"
    "    if type(argument) ~= 'table' then return recipe(name, argument) end\n"
    "    local copy = {}\n"
    "    for key, item in raw_next, argument do copy[key] = item end\n"
    "    return recipe(name, raw_setmetatable(copy, getmetatable(argument)))\n"
    "  end)\n"
    "end\n"
    /* A mistyped or unquoted word would be nil, and the key that it was meant for would silently go. */
    "for _, names in ipairs { _G, curve, dist } do raw_setmetatable(names, { __index = unknown }) end\n";
// clang-format on

static const char *const WITHHELD[] = {"os",   "io",    "require", "package",   "dofile",         "loadfile",
                                       "load", "debug", "xpcall",  "coroutine", "collectgarbage", "warn",
                                       NULL};

int library_raise_unknown(lua_State *lua, const char *what, const char *name, const char *const *names)
{
    const char *nearest = suggest_nearest(name, names);
    if (nearest) {
        return luaL_error(lua, "unknown %s \"%s\", did you mean \"%s\"?", what, name, nearest);
    }
    char hint[HINT_MOST_BYTES];
    char *text = suggest_text(name, names);
    g_strlcpy(hint, text, sizeof hint);
    g_free(text); /* before the jump */
    return luaL_error(lua, "unknown %s \"%s\", %s", what, name, hint);
}

/* __index of the globals, `curve` and `dist`. */
static int raise_unknown_name(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    const char *name = luaL_checkstring(lua, 2);
    lua_pushglobaltable(lua);
    const bool is_global = lua_rawequal(lua, 1, -1);
    if (is_global && g_strv_contains(WITHHELD, name)) {
        return luaL_error(lua, "\"%s\" is not available: a scenario runs in a sandbox", name);
    }
    const char *names[MOST_SUGGESTIONS] = {0};
    size_t count = 0;
    for (lua_pushnil(lua); count + 1 < G_N_ELEMENTS(names) && lua_next(lua, 1); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) == LUA_TSTRING) {
            names[count++] = lua_tostring(lua, -2);
        }
    }
    qsort((void *)names, count, sizeof *names, compare_strings);
    if (is_global && !suggest_nearest(name, names)) {
        return luaL_error(lua, "unknown variable \"%s\"; if it is text, put it in quotes", name);
    }
    return library_raise_unknown(lua, is_global ? "variable" : "function", name, names);
}

static int call_upvalue(lua_State *lua)
{
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, 1);
    return 1;
}

/* Puts a C function around a Lua one. A tail call to it then keeps the caller's frame, and so its line. */
static int framed(lua_State *lua)
{
    lua_pushcclosure(lua, call_upvalue, 1);
    return 1;
}

static void open_standard_libraries(lua_State *lua)
{
    static const luaL_Reg LIBRARIES[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_MATHLIBNAME, luaopen_math},
                                         {LUA_UTF8LIBNAME, luaopen_utf8}};
    lua_getglobal(lua, "print");
    for (size_t i = 0; i < G_N_ELEMENTS(LIBRARIES); i++) {
        luaL_requiref(lua, LIBRARIES[i].name, LIBRARIES[i].func, true);
        lua_pop(lua, 1);
    }
    lua_setglobal(lua, "print");
    for (const char *const *name = WITHHELD; *name; name++) {
        lua_pushnil(lua);
        lua_setglobal(lua, *name);
    }
    lua_getglobal(lua, LUA_STRLIBNAME);
    lua_pushnil(lua);
    lua_setfield(lua, -2, "dump");
    lua_getglobal(lua, LUA_MATHLIBNAME);
    lua_getfield(lua, -1, "randomseed");
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &SEED_KEY);
    lua_pop(lua, 2);
}

void library_open(lua_State *lua)
{
    open_standard_libraries(lua);
    library_seed(lua, 0);
    if (luaL_loadbufferx(lua, PRELUDE, sizeof PRELUDE - 1, "=" LIBRARY_CHUNK, "t") != LUA_OK) {
        lua_error(lua);
    }
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &RECIPE_KEY);
    lua_newtable(lua);
    for (size_t i = 0; i < CONSTRUCTOR_COUNT; i++) {
        lua_pushstring(lua, CONSTRUCTORS[i].name);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_pushcfunction(lua, raise_unknown_name);
    lua_pushcfunction(lua, framed);
    lua_call(lua, 4, 0);
}

void library_seed(lua_State *lua, lua_Integer seed)
{
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &SEED_KEY);
    lua_pushinteger(lua, seed);
    lua_call(lua, 1, 0);
}

bool library_is_recipe(lua_State *lua, int index)
{
    if (!lua_getmetatable(lua, index)) {
        return false;
    }
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &RECIPE_KEY);
    const bool same = lua_rawequal(lua, -1, -2);
    lua_pop(lua, 2);
    return same;
}
