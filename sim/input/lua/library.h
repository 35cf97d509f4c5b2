/* What a script can use: Lua's base, string, table, math and utf8 libraries, without what reaches outside and
 * with a fixed order for `pairs`, `next` and `table.sort`; and `curve` and `dist`.
 *
 * Those two compute nothing. `curve.step {...}` gives a recipe, the table {"curve.step", {...}}, and
 * arithmetic on curves gives {"+", {parts}} or {"*", {parts}}. So running a script again costs little and
 * reads no file. */
#pragma once

#include <lua.h>
#include <stdbool.h>

#define LIBRARY_CHUNK "sandbox"

/* May raise a Lua error. */
void library_open(lua_State *lua);

/* Seeds math.random. May raise a Lua error. */
void library_seed(lua_State *lua, lua_Integer seed);

bool library_is_recipe(lua_State *lua, int index);

/* Raises "`what` "`name`" is unknown", with the nearest of the NULL-terminated `names`. */
int library_raise_unknown(lua_State *lua, const char *what, const char *name, const char *const *names);
