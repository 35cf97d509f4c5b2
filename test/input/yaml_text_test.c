/* Expected values are what kubectl makes of the same text: YAML 1.1 as go-yaml reads it. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/input/document/json.h"
#include "sim/input/document/yaml_text.h"

static void expect_same(const char *yaml, const char *json)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) found = yaml_text_documents(yaml, "a.yaml", NULL, &error);
    cr_assert_not_null(found, "%s", error->message);
    g_autoptr(Value) wanted = json_parse_documents(json, "a.json", &error);
    cr_assert_not_null(wanted);
    cr_expect(value_equal(found, wanted) && value_hash(found) == value_hash(wanted), "%s is not %s", yaml,
              json);
}

static void expect_refused(const char *yaml, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) found = yaml_text_documents(yaml, "a.yaml", NULL, &error);
    cr_assert_null(found, "accepted: %.80s", yaml);
    cr_expect_not_null(strstr(error->message, words), "expected \"%s\" in: %s", words, error->message);
}

Test(yaml_text, the_hash_that_compares_values_tells_them_apart)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) values = yaml_text_documents("[1, '1', true, 0, false, ~, '', [], {}, [1, 2], [2, 1], "
                                                  "{a: 1, b: 2}, {a: 2, b: 1}, {a: {b: 1}}, [[1]]]",
                                                  "a.yaml", NULL, &error);
    const Value *list = value_at(values, 0);
    cr_assert_eq(value_count(list), 15);
    for (size_t i = 0; i < value_count(list); i++) {
        for (size_t j = 0; j < i; j++) {
            cr_expect_not(value_equal(value_at(list, i), value_at(list, j)), "%zu and %zu", i, j);
            cr_expect_neq(value_hash(value_at(list, i)), value_hash(value_at(list, j)), "%zu and %zu", i, j);
        }
    }
}

Test(yaml_text, scalars)
{
    expect_same("[y, No, ON, off, True, 'yes', oN]", "[true, false, true, false, true, \"yes\", \"oN\"]");
    expect_same("[010, 08, 0o10, 0x10, 0b11, 1_000, +5, -.5, 1e3, 3.0, 0]",
                "[8, 8, 8, 16, 3, 1000, 5, -0.5, 1000, 3, 0]");
    expect_same("- 1:30\n- 2024-01-02\n- 1.2.3\n- 250m\n- 12e4567\n- 0x\n- .\n- --5",
                "[\"1:30\", \"2024-01-02\", \"1.2.3\", \"250m\", \"12e4567\", \"0x\", \".\", \"--5\"]");
    expect_same("[~, null, !!str 3, !!int '3']", "[null, null, \"3\", 3]");
    expect_same("{on: 1, 80: 2}", "{\"true\": 1, \"80\": 2}");
    expect_refused("a: 1\nb: .inf", "a.yaml:2: found .inf");
}

Test(yaml_text, documents)
{
    expect_same("# nothing\n---\na: 1\n---\n# nothing\n---\n{b: 2}\n...\n", "{\"a\": 1} {\"b\": 2}");
    expect_same("a: 1\r\n---\r\nb: 2\r\n", "{\"a\": 1} {\"b\": 2}");
}

Test(yaml_text, the_last_duplicate_wins_whole)
{
    expect_same("a: {x: 1}\na: {z: 2}", "{\"a\": {\"z\": 2}}");
}

Test(yaml_text, merge_keys)
{
    expect_same("[&m {a: 1, b: 1}, {a: 2, <<: *m, b: 2}]", "[{\"a\": 1, \"b\": 1}, {\"a\": 1, \"b\": 2}]");
    expect_same("<<: [{a: 1}, {a: 2, b: 2}]", "{\"a\": 1, \"b\": 2}");
    expect_same("'<<': 1", "{\"<<\": 1}");
    expect_refused("<<: 1", "cannot merge");
}

Test(yaml_text, anchors)
{
    expect_same("[&a 1, &a 2, *a]", "[1, 2, 2]");
    expect_refused("a: &x 1\n---\nb: *x", "a.yaml:3: the alias *x has no anchor");
    expect_refused("&x [*x]", "inside its own anchor");
}

Test(yaml_text, limits)
{
    g_autofree char *open = g_strnfill(100, '[');
    g_autofree char *close = g_strnfill(100, ']');
    g_autofree char *deepest = g_strconcat(open, close, NULL);
    g_autofree char *too_deep = g_strconcat("[", deepest, "]", NULL);
    g_autofree char *by_alias = g_strconcat("[&a ", open + 1, close + 1, ", [*a]]", NULL);
    expect_same(deepest, deepest);
    expect_refused(too_deep, "limit of 100 levels");
    expect_refused(by_alias, "limit of 100 levels");

    g_autoptr(GString) wide = g_string_new("a0: &a0 [1, 1]\n");
    for (int i = 1; i < 30; i++) {
        g_string_append_printf(wide, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    }
    expect_refused(wide->str, "aliases expanded");
}

Test(yaml_text, mistakes_name_their_line_and_cause)
{
    expect_refused("a: 1\nreplicas: {{ .Values.n }}", "a.yaml:2: found {{ ... }}");
    expect_refused("{{- if .Values.on }}\na: 1\n{{- end }}", "helm template");
    expect_refused("a:\n  b: 1\n  {{- toYaml .Values.x | nindent 2 }}\n", "helm template");
    expect_refused("a:\n\tb: 1", "tabs");
    expect_refused("a:\xc2\xa0x\nb: 1", "no-break space");
    expect_refused("```yaml\na: 1\n```", "Markdown");
    expect_refused("a: 1\nb: 2\nc: \x01", "a.yaml:3:");
}
