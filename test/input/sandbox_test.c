/* Expected values follow from the Lua manual, and from the limits in sim/spec/limits.h. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/input/lua/function.h"
#include "sim/input/scenario/scenario_file.h"

static Value *evaluate(const char *text)
{
    g_autoptr(GError) error = NULL;
    Value *value = script_evaluate(&(Source){text, "s.lua", true}, ".", NULL, &error);
    cr_assert_not_null(value, "%s", error->message);
    return value;
}

static void expect_message(const GError *error, const char *words)
{
    cr_assert(g_error_matches(error, HPASIM_ERROR, ERROR_INPUT), "no error, expected: %s", words);
    cr_expect_not_null(strstr(error->message, words), "expected \"%s\" in: %s", words, error->message);
}

static void expect_refused(const char *text, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) value = script_evaluate(&(Source){text, "s.lua", true}, ".", NULL, &error);
    cr_expect_null(value);
    expect_message(error, words);
}

Test(sandbox, values_know_their_lines)
{
    g_autoptr(Value) value = evaluate("local function app()\n"
                                      "  return { -- load = 1, {\n"
                                      "    note = 'load = 2 {', --[[ }\n"
                                      "    ]] load = 3 }\n"
                                      "end\n"
                                      "return {\n"
                                      "  web = app(), inner = {\n"
                                      "    load = 4 },\n"
                                      "  ['hpa.target'] = 5,\n"
                                      "  load = 6 }");
    cr_expect_eq(value_origin(value_get(value_get(value, "web"), "load")).line, 4);
    cr_expect_eq(value_origin(value_get(value_get(value, "inner"), "load")).line, 8);
    cr_expect_eq(value_origin(value_get(value, "hpa.target")).line, 9);
    cr_expect_eq(value_origin(value_get(value, "load")).line, 10);
    cr_expect_str_eq(value_key_at(value, 0), "hpa.target");
    cr_expect_str_eq(value_key_at(value, 3), "web");
}

Test(sandbox, mistakes_name_their_line)
{
    expect_refused("return {\n  a = 1\n  b = 2 }", "s.lua:3: '}' expected");
    expect_refused("\nerror({})", "s.lua:2: the script raised an error with a table");
    expect_refused("return {\n  balance = random }", "s.lua:2: unknown variable \"random\"");
    expect_refused("\nreturn curve.spkie {}", "s.lua:2: unknown function \"spkie\", did you mean \"spike\"?");
    expect_refused("return curve.step {\n from = 1, at = 1,\n to = -2 }", "s.lua:3: curve.step.to: found -2");
    expect_refused("\nreturn curve.noise { sd = 1 } - 1", "s.lua:2: curves add and multiply");
    expect_refused("return { a = “b” }", "curly quote");
    expect_refused("return { 1, a = 2 }", "mixes");
    expect_refused("return { 1, nil, 3 }", "hole");
    expect_refused("return { a = '\\255' }", "UTF-8");
}

Test(sandbox, nothing_reaches_outside)
{
    static const char *const NAMES[] = {"os",     "io",       "require", "load",
                                        "dofile", "loadfile", "debug",   "package"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *text = g_strconcat("return ", NAMES[i], NULL);
        expect_refused(text, "is not available");
    }
    expect_refused("return string.dump(pairs)", "dump");
    expect_refused("\033Lua", "binary chunk");
    expect_refused("setmetatable({}, { __gc = pairs })", "__gc");
}

Test(sandbox, instructions_are_bounded)
{
    expect_refused("while true do pcall(function() while true do end end) end",
                   "s.lua:1: the script is over the limit");
}

Test(sandbox, memory_and_results_are_bounded)
{
    expect_refused("return ('x'):rep(300 << 20)", "256 MiB of memory");
    expect_refused("local t = {} t.t = t return t", "deeper than the limit of 100");
    expect_refused("local c = curve.noise { sd = 0 } for i = 1, 20 do c = c * c + c end return c",
                   "10,000 terms");
}

Test(sandbox, orders_and_draws_are_fixed)
{
    g_autoptr(Value) value = evaluate("local t, seen, list = { b = 1, c = 1, a = 1, 1 }, '', {}\n"
                                      "for key in pairs(t) do seen = seen .. key end\n"
                                      "for key in next, t do seen = seen .. key end\n"
                                      "for i = 1, 500 do list[i] = i end\n"
                                      "table.sort(list, function(a, b) return a % 2 < b % 2 end)\n"
                                      "for i = 1, 250 do assert(list[i] == 2 * i) end\n"
                                      "math.randomseed()\n"
                                      "return { seen, math.random() }");
    g_autoptr(Value) again = evaluate("return math.random()");
    cr_expect_str_eq(value_string(value_at(value, 0)), "1abc1abc");
    cr_expect_eq(value_number(value_at(value, 1)), value_number(again));
}

static double call(const Script *script, void *session, Snapshot state, GError **error)
{
    double result;
    return script->call(session, script->function, "metric", &state, &result, error) ? result : NAN;
}

Test(sandbox, hooks_share_a_session_and_sessions_share_nothing)
{
    g_autoptr(Value) pair = evaluate("local sum = 0\n"
                                     "return { { add = function(s) sum = sum + s.rps return sum end },\n"
                                     "  function(s) return s.p95_s or sum end }\n");
    const Script *add = function_script(value_get(value_at(pair, 0), "add"));
    const Script *read = function_script(value_at(pair, 1));
    cr_assert(add && read && add->program == read->program);
    void *first = add->open(add->program, 1, NULL), *second = add->open(add->program, 1, NULL);
    cr_expect_eq(call(add, first, (Snapshot){.rps = 5}, NULL), 5);
    cr_expect_eq(call(add, first, (Snapshot){.rps = 2}, NULL), 7);
    cr_expect_eq(call(read, first, (Snapshot){.p95_s = NAN}, NULL), 7);
    cr_expect_eq(call(read, second, (Snapshot){.p95_s = NAN}, NULL), 0);
    add->close(first);
    add->close(second);
}

Test(sandbox, a_hook_draws_from_the_seed_and_reports_its_mistakes)
{
    g_autoptr(Value) value = evaluate("return function(s)\n"
                                      "  if s.t == 1 then return s.rsp end\n"
                                      "  return s.t == 0 and math.random() or 'many'\n"
                                      "end");
    const Script *script = function_script(value);
    double draws[3];
    for (uint64_t i = 0; i < 3; i++) {
        void *session = script->open(script->program, 1 + i / 2, NULL);
        g_autoptr(GError) typo = NULL;
        g_autoptr(GError) text = NULL;
        call(script, session, (Snapshot){.t = 1}, &typo);
        expect_message(typo, "s.lua:2: metric: unknown field of the state \"rsp\", did you mean \"rps\"?");
        call(script, session, (Snapshot){.t = 2}, &text);
        expect_message(text, "s.lua:1: metric: the function returned a string at t = 2");
        draws[i] = call(script, session, (Snapshot){0}, NULL);
        script->close(session);
    }
    cr_expect(draws[0] == draws[1] && draws[1] != draws[2]);
}
