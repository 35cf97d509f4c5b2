#include "sim/learn/expressions.h"

#include <lauxlib.h>
#include <math.h>
#include <string.h>

#include "sim/input/lua/sandbox.h"
#include "sim/learn/run_table.h"
#include "sim/spec/format.h"

#define CHUNK "expression"

struct Expressions {
    Sandbox *sandbox;
    GPtrArray *fields; /* of json_t, which the tables point to */
};

typedef struct {
    const char *name;
    ShortText (*words)(double stat);
} Wording;

static const Wording WORDINGS[] = {{"duration", format_duration}, {"time", format_time},
                                   {"percent", format_percent},   {"number", format_number},
                                   {"cores", format_cores},       {"bytes", format_bytes},
                                   {"money", format_money}};

static int put_in_words(lua_State *lua)
{
    const Wording *wording = lua_touserdata(lua, lua_upvalueindex(1));
    const double stat = luaL_checknumber(lua, 1);
    luaL_argcheck(lua, isfinite(stat), 1, "expected a finite number");
    const ShortText words = wording->words(stat);
    lua_pushstring(lua, words.text);
    return 1;
}

static int define_wordings(lua_State *lua)
{
    for (size_t i = 0; i < G_N_ELEMENTS(WORDINGS); i++) {
        lua_pushlightuserdata(lua, (void *)&WORDINGS[i]);
        lua_pushcclosure(lua, put_in_words, 1);
        lua_setglobal(lua, WORDINGS[i].name);
    }
    return 0;
}

/* Calls `function` with a pointer, under the sandbox's limits. `role` heads a message. */
static bool call(Expressions *expressions, lua_CFunction function, void *data, Origin origin,
                 const char *role, GError **error)
{
    lua_State *lua = sandbox_lua(expressions->sandbox);
    lua_pushcfunction(lua, function);
    lua_pushlightuserdata(lua, data);
    g_autoptr(GError) problem = NULL;
    if (sandbox_call(expressions->sandbox, 1, NULL, &problem)) {
        lua_pop(lua, 1);
        return true;
    }
    /* The sandbox knows the file but not the line. */
    const char *message = problem->message + strlen(origin.file) + strlen(": ");
    if (g_str_has_prefix(message, CHUNK ":")) {
        message += strspn(message + strlen(CHUNK), ":0123456789 ") + strlen(CHUNK);
    }
    origin_fail(error, origin, "%s: %s", role, message);
    return false;
}

static void release_fields(void *fields)
{
    json_decref(fields);
}

Expressions *expressions_new(Origin lesson, GError **error)
{
    g_autoptr(Expressions) expressions = g_new0(Expressions, 1);
    expressions->fields = g_ptr_array_new_with_free_func(release_fields);
    expressions->sandbox = sandbox_run(&(Source){"", lesson.file, false}, false, error);
    return expressions->sandbox && call(expressions, define_wordings, NULL, lesson, "lesson", error)
               ? g_steal_pointer(&expressions)
               : NULL;
}

void expressions_free(Expressions *expressions)
{
    g_clear_pointer(&expressions->sandbox, sandbox_free);
    g_ptr_array_unref(expressions->fields);
    g_free(expressions);
}

typedef struct {
    const char *name;
    const RunView *run;
    json_t *fields;
} Binding;

static int bind_run(lua_State *lua)
{
    const Binding *binding = lua_touserdata(lua, 1);
    run_table_push(lua, binding->run, binding->fields);
    lua_pushvalue(lua, -1);
    lua_setglobal(lua, "run");
    if (binding->name) {
        lua_pushglobaltable(lua);
        lua_pushstring(lua, binding->name);
        if (lua_rawget(lua, -2) != LUA_TNIL) {
            return luaL_error(lua, "\"%s\" means something else in expressions, expected another",
                              binding->name);
        }
        lua_pop(lua, 2);
        lua_setglobal(lua, binding->name);
    }
    return 0;
}

bool expressions_bind(Expressions *expressions, const char *name, const RunView *run, Origin origin,
                      GError **error)
{
    Binding binding = {name, run, run_table_fields(run)};
    g_ptr_array_add(expressions->fields, binding.fields);
    return call(expressions, bind_run, &binding, origin, "name", error);
}

typedef struct {
    const char *expression;
    GString *text; /* to append its value to; NULL for a claim */
    bool holds;
} Question;

static int answer(lua_State *lua)
{
    Question *question = lua_touserdata(lua, 1);
    const char *chunk = lua_pushfstring(lua, "return (%s\n)", question->expression);
    if (luaL_loadbufferx(lua, chunk, strlen(chunk), "=" CHUNK, "t") != LUA_OK) {
        return lua_error(lua);
    }
    lua_call(lua, 0, 1);
    const int type = lua_type(lua, -1);
    if (!question->text) {
        /* Lua would take any number for true, even 0. */
        question->holds = lua_toboolean(lua, -1);
        return type == LUA_TNUMBER || type == LUA_TFUNCTION
                   ? luaL_error(lua, "gives a %s, expected a comparison", lua_typename(lua, type))
                   : 0;
    }
    if (type == LUA_TSTRING && g_utf8_validate(lua_tostring(lua, -1), -1, NULL)) {
        g_string_append(question->text, lua_tostring(lua, -1));
    } else if (type == LUA_TNUMBER && isfinite(lua_tonumber(lua, -1))) {
        g_string_append(question->text, format_number(lua_tonumber(lua, -1)).text);
    } else {
        return luaL_error(lua, "gives %s, expected text or a finite number",
                          type == LUA_TNIL || type == LUA_TNUMBER ? "no value in this run"
                                                                  : lua_typename(lua, type));
    }
    return 0;
}

char *expressions_fill(Expressions *expressions, const Value *text, GError **error)
{
    g_autoptr(GString) filled = g_string_new(NULL);
    const char *rest = value_string(text);
    for (const char *open; (open = strchr(rest, '{'));) {
        g_string_append_len(filled, rest, open - rest);
        if (open[1] == '{') {
            g_string_append_c(filled, '{');
            rest = open + 2;
            continue;
        }
        const char *close = strchr(open, '}');
        if (!close) {
            origin_fail(error, value_origin(text),
                        "a placeholder has no end, expected }; for a brace, write {{");
            return NULL;
        }
        g_autofree char *expression = g_strndup(open + 1, (gsize)(close - open - 1));
        g_autofree char *role = g_strdup_printf("{%s}", expression);
        if (!call(expressions, answer, &(Question){expression, filled, false}, value_origin(text), role,
                  error)) {
            return NULL;
        }
        rest = close + 1;
    }
    return g_strconcat(filled->str, rest, NULL);
}

bool expressions_test(Expressions *expressions, const Value *claim, bool *holds, GError **error)
{
    Question question = {.expression = value_string(claim)};
    const bool answered =
        call(expressions, answer, &question, value_origin(claim), question.expression, error);
    *holds = question.holds;
    return answered;
}
