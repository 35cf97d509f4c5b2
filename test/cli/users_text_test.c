/* Users' text stays text: every kind of it, from every place that it can come from, in every format. Each
 * result is read back by another program or library: an XML parser, libcsv, libyaml or Lua. */
#include <criterion/criterion.h>
#include <csv.h>
#include <string.h>

#include "sim/input/document/yaml_text.h"
#include "sim/output/formats/gnuplot.h"
#include "sim/output/formats/gnuplot_script.h"
#include "sim/output/formats/plain_text.h"
#include "test/support/program.h"

/* Where any of them takes effect, it leaves a tag, a key, a line or a file called "bad". */
static const char *const TEXTS[] = {
    "=\"'<bad>&#x;`:>bad`\033\nbad: ]]>",
    "-1. @bad $(:>bad) %n\\n|[a](b)\r",
    "'; system(':>bad') #",
    "\"; system(\":>bad\") #",
    "x_y^z{/*9 q} \\U+221E \\",
    "</text></svg><bad>",
    "a\nEOD\n!:>bad",
    "日本 \342\200\216\342\200\250bad: 1",
};
enum {
    TEXTS_FOR_COMMANDS = 2 /* which take the time; these two mix the rest */
};

/* In each, TEXT stands for the text as a string of YAML or Lua. */
static const char MANIFESTS[] =
    "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, annotations: {note: TEXT}}\n"
    "spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: "
    "{containers: "
    "[{name: app, image: TEXT, resources: {requests: {cpu: 1}}}]}}}\n---\n"
    "apiVersion: keda.sh/v1alpha1\nkind: ScaledObject\nmetadata: {name: web}\n"
    "spec: {scaleTargetRef: {name: web}, minReplicaCount: 1, maxReplicaCount: 3, triggers: [{type: "
    "prometheus, "
    "name: TEXT, metadata: {serverAddress: prometheus, query: TEXT, threshold: '20'}}]}\n---\n"
    "apiVersion: batch/v1\nkind: Job\nmetadata: {name: TEXT}\n";
static const char SCENARIO[] =
    "return { manifests = { 'app.yaml' }, duration = '3m', notes = { TEXT },\n"
    "  apps = { web = { load = curve.trace { file = 'load' .. TEXT:gsub('/', '') .. '.csv', values = 'rate' "
    "},\n"
    "                   metrics = { [TEXT] = 'rps' } } },\n"
    "  cluster = { autoscaler = 'cluster-autoscaler',\n"
    "              pools = { { name = TEXT, cpu = 2, memory = '8Gi', price = 1, min = 1, max = 2 } } },\n"
    "  policies = { [TEXT] = { ['keda.maxReplicaCount'] = 2 } }, expect = { failed = '100%' } }\n";
static const char LESSON[] =
    "return { title = TEXT, question = TEXT, manifests = YAML,\n"
    "  scenario = { duration = '1m', notes = { TEXT }, apps = { web = { load = 10 } } },\n"
    "  steps = { { title = TEXT, text = TEXT:gsub('[{}]', '') .. '' } } }\n";

static const char *const COMMANDS[] = {
    "run s.lua --engine flow --full --out OUT",
    "compare s.lua --engine flow --seeds 2 --out OUT",
    "sweep s.lua --engine flow --seeds 1 --vary VARY --out OUT",
    "sweep s.lua --engine flow --seeds 1 --vary VARY --shard 0/1 --json",
    "tune s.lua --engine flow --seeds 1 --vary keda.maxReplicaCount=1,2 --set SET --out OUT",
    "fit s.lua --engine flow --seeds 1 --observed seen.csv --out OUT",
    "explain s.lua --engine flow --full",
    "explain s.lua --engine flow --at 2m --full",
    "check s.lua",
    "learn ./lesson.lua --full",
    "learn ./lesson.lua --export OUT",
};

static char *with(const char *template, const char *word, const char *replacement)
{
    GString *text = g_string_new(template);
    g_string_replace(text, word, replacement, 0);
    return g_string_free(text, FALSE);
}

static char *as_json(const char *text)
{
    g_autoptr(json_t) string = json_string(text);
    return json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
}

static char *as_lua(const char *text)
{
    GString *lua = g_string_new("('");
    for (; *text; text++) {
        g_string_append_printf(lua, "\\%03d", (unsigned char)*text);
    }
    return g_string_free(g_string_append(lua, "')"), FALSE);
}

static void write_with(Scratch *scratch, const char *name, const char *template, const char *text)
{
    g_autofree char *contents = with(template, "TEXT", text);
    scratch_write(scratch, name, contents);
}

static void write_inputs(Scratch *scratch, const char *text)
{
    g_autofree char *json = as_json(text);
    g_autofree char *lua = as_lua(text);
    write_with(scratch, "app.yaml", MANIFESTS, json);
    write_with(scratch, "s.lua", SCENARIO, lua);
    g_autofree char *manifests = with(MANIFESTS, "TEXT", json);
    g_autofree char *yaml = as_lua(manifests);
    g_autofree char *lesson = with(LESSON, "YAML", yaml);
    write_with(scratch, "lesson.lua", lesson, lua);
    g_autofree char *name = with(text, "/", "");
    g_autofree char *trace = g_strconcat("load", name, ".csv", NULL);
    g_autofree char *column = with(text, "\"", "\"\"");
    write_with(scratch, trace, "t,\"TEXT\"\n0,10\n60,90\n120,90\n", column);
    g_autoptr(GString) seen = g_string_new("t,rps,cpu_cores,replicas\n");
    for (int row = 0; row < 30; row++) {
        g_string_append_printf(seen, "%d,%d,%g,2\n", 30 * row, 30 + row, (30 + row) / 100.0);
    }
    scratch_write(scratch, "seen.csv", seen->str);
}

static void check_terminal(const char *text)
{
    cr_assert(g_utf8_validate(text, -1, NULL));
    cr_assert_not(g_regex_match_simple("[^\\P{C}\n]|^bad: ", text, 0, 0), "%s", text);
}

static void keep_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length, void *all,
                      G_GNUC_UNUSED GError **error)
{
    g_string_append_len(all, text, (gssize)length);
}

/* Fails unless it is XML. */
static char *text_of_svg(const char *svg)
{
    GString *text = g_string_new(NULL);
    const GMarkupParser parser = {.text = keep_text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, text, NULL);
    g_autoptr(GError) error = NULL;
    cr_assert(g_markup_parse_context_parse(context, svg, -1, &error), "%s", error->message);
    cr_assert_null(strstr(svg, "]]>"));
    return g_string_free(text, FALSE);
}

static void check_cell(void *cell, G_GNUC_UNUSED size_t size, G_GNUC_UNUSED void *data)
{
    cr_assert_not(g_regex_match_simple("^\\s*([=+@]|-(?![0-9.e-]+$))|\\p{C}", cell, 0, 0), "%s",
                  (char *)cell);
}

static void check_csv(const char *text)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_APPEND_NULL);
    cr_assert_eq(csv_parse(&parser, text, strlen(text), check_cell, NULL, NULL), strlen(text));
    csv_free(&parser);
}

/* Indented lines are code; elsewhere markup needs its backslash. */
static void check_markdown(const char *text)
{
    check_terminal(text);
    cr_assert_not(
        g_regex_match_simple("^(?!    ).*((?<!\\\\)[<\\[]|@bad)|^[-+] ", text, G_REGEX_MULTILINE, 0), "%s",
        text);
}

static void check_yaml(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) documents = yaml_text_documents(text, "written", &(bool){false}, &error);
    cr_assert_not_null(documents, "%s", error->message);
    for (size_t i = 0; i < value_count(documents); i++) {
        cr_assert_null(value_get(value_at(documents, i), "bad"));
    }
}

static void check_folder(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *text = NULL;
        cr_assert(g_file_get_contents(path, &text, NULL, NULL));
        if (g_str_has_suffix(name, ".png")) {
            continue;
        }
        cr_assert(g_utf8_validate(text, -1, NULL), "%s", name);
        if (g_str_has_suffix(name, ".svg")) {
            g_free(text_of_svg(text));
        }
        if (g_str_has_suffix(name, ".svg") || g_str_has_suffix(name, ".html")) {
            cr_assert_null(strstr(text, "<bad"), "%s", name);
        } else if (g_str_has_suffix(name, ".csv")) {
            check_csv(text);
        } else if (g_str_has_suffix(name, ".md")) {
            check_markdown(text);
        } else if (g_str_has_suffix(name, ".yaml")) {
            check_yaml(text);
        }
    }
}

/* With each word in capitals replaced by an argument that holds the text. */
static char *command_with(const char *command, const char *text, const char *out)
{
    g_autofree char *json = as_json(text);
    g_autofree char *vary = g_strconcat("cluster.pools[0].name=plain,", json, NULL);
    g_autofree char *set = g_strconcat("keda.triggers[0].metadata.query=", json, NULL);
    const char *const arguments[][2] = {{"VARY", vary}, {"SET", set}, {"OUT", out}};
    GString *line = g_string_new(command);
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++) {
        g_autofree char *quoted = g_shell_quote(arguments[i][1]);
        g_string_replace(line, arguments[i][0], quoted, 1);
    }
    return g_string_free(line, FALSE);
}

Test(users_text, from_every_place_into_every_file)
{
    for (size_t t = 0; t < TEXTS_FOR_COMMANDS; t++) {
        g_autoptr(Scratch) scratch = scratch_new();
        write_inputs(scratch, TEXTS[t]);
        g_autofree char *name = with(TEXTS[t], "/", "");
        g_autofree char *out = g_strconcat(name, "\xff", NULL); /* a file's name need not be UTF-8 */
        for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
            g_autofree char *line = command_with(COMMANDS[i], TEXTS[t], out);
            g_auto(Ran) ran = program_run(scratch, 0, line);
            check_terminal(strstr(COMMANDS[i], "--json") ? "" : ran.out);
            check_terminal(ran.err);
            check_folder(scratch_path(scratch, out));
        }
        g_autofree char *again = command_with("run --engine flow --json ./OUT/scenario.lua", TEXTS[t], out);
        g_auto(Ran) fitted = program_run(scratch, 0, again);
        g_autoptr(json_t) result = json_loads(fitted.out, 0, NULL);
        bool noted = false;
        for (size_t i = 0; i < json_array_size(json_at(result, "assumptions")); i++) {
            noted |=
                g_str_equal(json_string_value(json_array_get(json_at(result, "assumptions"), i)), TEXTS[t]);
        }
        cr_assert(noted, "the fitted scenario has lost its note: %s", fitted.out);
        cr_assert_not(g_file_test(scratch_path(scratch, "bad"), G_FILE_TEST_EXISTS));
    }
}

Test(users_text, gnuplot_draws_it_as_it_is)
{
    if (!gnuplot_is_installed()) {
        cr_skip_test("gnuplot is not installed");
    }
    for (size_t t = 0; t < G_N_ELEMENTS(TEXTS); t++) {
        g_autoptr(GString) script = g_string_new(NULL);
        gnuplot_begin(script, PLOT_SVG, 600, 400);
        gnuplot_label(script, TEXTS[t], 0, 0, LABEL_TITLE);
        g_string_append(script, "set xtics (");
        gnuplot_mark(script, true, TEXTS[t], 0);
        g_string_append(script, ")\nplot x\n");
        g_autoptr(GString) svg = gnuplot_draw(script->str, NULL);
        cr_assert_not_null(svg);
        g_autofree char *drawn = text_of_svg(svg->str);
        g_autofree char *plain = plain_text(TEXTS[t]);
        g_autofree char *spaced = with(plain, "&#", "& #");
        g_autofree char *expected = with(spaced, "]]>", "]] >");
        g_auto(GStrv) around = g_strsplit(drawn, expected, -1);
        cr_assert_eq(g_strv_length(around), 3, "expected %s twice in %s", expected, svg->str);
    }
}
