/* editors/hpasim.lua has exactly the keys and words that a scenario may use.
 *
 * A reader that meets an unknown word hands all that it knows to suggest.h. This file takes the place of
 * suggest.c in the link, so that the message lists them in full. */
#include <criterion/criterion.h>

#include "sim/input/document/suggest.h"
#include "sim/input/inputs.h"
#include "sim/spec/snapshot.h"
#include "test/support/program.h"
#include "test/support/word_set.h"

char *suggest_text(const char *typed G_GNUC_UNUSED, const char *const *words)
{
    g_autofree char *joined = g_strjoinv(" ", (char **)words);
    return g_strdup_printf("<%s>", joined);
}

const char *suggest_nearest(const char *typed, const char *const *words)
{
    g_autofree char *list = suggest_text(typed, words);
    return g_intern_string(list);
}

#define APP(keys) "apps = { web = { " keys " } }"
#define LOAD(curve) APP("load = " curve)
#define POOL(keys) "cluster = { autoscaler = 'karpenter', pools = { { " keys " } } }"
#define MACHINE "type = 'm5.large', "

/* A class, and a scenario that has an unknown key in its place. */
static const char *const CLASSES[][2] = {
    {"Scenario", "x = 1"},
    {"App", APP("x = 1")},
    {"Warmup", APP("warmup = { x = 1 }")},
    {"Memory", APP("memory = { x = 1 }")},
    {"Container", APP("containers = { proxy = { x = 1 } }")},
    {"Resources", APP("containers = { proxy = { injected = true, requests = { x = 1 } } }")},
    {"Metric", APP("metrics = { hits = { x = 1 } }")},
    {"Wake", APP("wake = { x = 1 }")},
    {"Control", "control = { x = 1 }"},
    {"Expect", "expect = { x = 1 }"},
    {"Event", "events = { { x = 1 } }"},
    {"Prices", "prices = { x = 1 }"},
    {"Cluster", "cluster = { x = 1, pools = { { " MACHINE " } } }"},
    {"Pool", POOL("x = 1")},
    {"Budget", POOL(MACHINE "budgets = { { x = 1 } }")},
    {"curve", LOAD("curve.x {}")},
    {"Step", LOAD("curve.step { x = 1 }")},
    {"Ramp", LOAD("curve.ramp { x = 1 }")},
    {"Spike", LOAD("curve.spike { x = 1 }")},
    {"Sine", LOAD("curve.sine { x = 1 }")},
    {"Daily", LOAD("curve.daily { x = 1 }")},
    {"Noise", LOAD("curve.noise { x = 1 }")},
    {"Every", LOAD("curve.every { x = 1 }")},
    {"Burst", LOAD("curve.burst { x = 1 }")},
    {"Trace", LOAD("curve.trace { x = 1 }")},
    {"dist", APP("cpu_per_request = dist.x {}")},
    {"Lognormal", APP("cpu_per_request = dist.lognormal { x = 1 }")},
};

/* The start of a line that has a choice of words, and a scenario that has an unknown word in its place. */
static const char *const CHOICES[][2] = {
    {"field kind?", APP("kind = 'x'")},
    {"field runtime?", APP("runtime = 'x'")},
    {"field on_sigterm?", APP("on_sigterm = 'x'")},
    {"field arrivals?", APP("arrivals = 'x'")},
    {"field abandoned?", APP("abandoned = 'x'")},
    {"field balance?", APP("balance = 'x'")},
    {"field probes?", APP("probes = 'x'")},
    {"alias hpasim.Signal", APP("metrics = { hits = 'x' }")},
    {"field values?", LOAD("curve.trace { file = 'app.yaml', values = 'x' }")},
    {"field gaps?", LOAD("curve.trace { file = 'app.yaml', gaps = 'x' }")},
    {"field dates?", LOAD("curve.trace { file = 'app.yaml', dates = 'x' }")},
    {"field autoscaler? \"", "cluster = { autoscaler = 'x' }"},
    {"field consolidationPolicy?", POOL(MACHINE "consolidationPolicy = 'x'")},
    {"field reasons?", POOL(MACHINE "budgets = { { nodes = 1, reasons = { 'x' } } }")},
};

static char *annotations(void)
{
    char *text = NULL;
    cr_assert(g_file_get_contents(SOURCE_DIR "/sim/input/scenario/editors/hpasim.lua", &text, NULL, NULL));
    return text;
}

static GHashTable *matches(const char *pattern, const char *text)
{
    GHashTable *words = word_set_new();
    add_matches(words, pattern, text);
    return words;
}

/* From `start` up to `end`. */
static char *part_of(const char *text, const char *start, const char *end)
{
    const char *from = strstr(text, start);
    cr_assert_not_null(from, "no %s in: %.300s", start, text);
    return g_strndup(from, (size_t)(strstr(from, end) - from));
}

static GHashTable *annotated_keys(const char *class)
{
    static const char FIELD[] = "^---@field (?:\\[\")?([\\w-]+)";
    g_autofree char *text = annotations();
    g_autofree char *plain = g_strdup_printf("---@class hpasim.%s\n", class);
    g_autofree char *derived = g_strdup_printf("---@class hpasim.%s: hpasim.NodeRules\n", class);
    const bool inherits = strstr(text, derived) != NULL;
    g_autofree char *padded = g_strconcat(text, "\n", NULL);
    g_autofree char *own = part_of(padded, inherits ? derived : plain, "\n\n");
    GHashTable *keys = matches(FIELD, own);
    if (inherits) {
        g_autofree char *inherited = part_of(text, "---@class hpasim.NodeRules\n", "\n\n");
        add_matches(keys, FIELD, inherited);
    }
    return keys;
}

static GHashTable *accepted_words(const char *keys)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 5);
    g_autofree char *scenario = g_strdup_printf("return { manifests = 'app.yaml', %s }", keys);
    char *files[] = {(char *)scratch_write(scratch, "scenario.lua", scenario), NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs = inputs_load(&(InputOptions){.files = files}, &error);
    g_autoptr(Spec) spec = inputs ? inputs_resolve(inputs, NULL, &error) : NULL;
    cr_assert_null(spec, "accepted: %s", keys);
    g_autofree char *list = part_of(error->message, "<", ">");
    if (g_str_has_prefix(keys, "cluster = { x")) { /* it takes both spellings */
        g_strdelimit(list, "_", '-');
    }
    return matches("([^< ]+)", list);
}

static void expect_same(GHashTable *annotated, GHashTable *accepted, const char *place)
{
    expect_within(annotated, accepted, place, "is annotated, but the program refuses it");
    expect_within(accepted, annotated, place, "is missing from editors/hpasim.lua");
}

Test(annotations, have_the_keys_that_are_accepted)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CLASSES); i++) {
        g_autoptr(GHashTable) annotated = annotated_keys(CLASSES[i][0]);
        g_autoptr(GHashTable) accepted = accepted_words(CLASSES[i][1]);
        expect_same(annotated, accepted, CLASSES[i][0]);
    }
}

Test(annotations, have_the_words_that_are_accepted)
{
    g_autofree char *text = annotations();
    for (size_t i = 0; i < G_N_ELEMENTS(CHOICES); i++) {
        g_autofree char *line = part_of(text, CHOICES[i][0], "\n");
        g_autoptr(GHashTable) annotated = matches("\"([\\w-]+)\"", line);
        g_autoptr(GHashTable) accepted = accepted_words(CHOICES[i][1]);
        expect_same(annotated, accepted, CHOICES[i][0]);
    }
}

Test(annotations, have_the_fields_of_the_state)
{
    g_autoptr(GHashTable) annotated = annotated_keys("State");
    g_autoptr(GHashTable) given = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < SNAPSHOT_COLUMN_COUNT; i++) {
        g_hash_table_add(given, (char *)SNAPSHOT_COLUMNS[i].name);
    }
    expect_same(annotated, given, "State");
}

/* A policy takes any path as a key; the others here have no keys, or are compared above. */
Test(annotations, have_no_class_that_goes_unchecked)
{
    g_autofree char *text = annotations();
    g_autoptr(GHashTable) classes = matches("^---@class hpasim\\.(\\w+)", text);
    g_autoptr(GHashTable) known = matches("(\\w+)", "Policy Curve Dist NodeRules State");
    for (size_t i = 0; i < G_N_ELEMENTS(CLASSES); i++) {
        add_matches(known, "(\\w+)", CLASSES[i][0]);
    }
    expect_within(classes, known, "CLASSES", "has no row");
}
