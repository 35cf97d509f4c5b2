#include "sim/learn/lesson.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/document/text_file.h"
#include "sim/input/document/yaml_text.h"
#include "sim/input/lua/evaluate.h"
#include "sim/input/scenario/scenario_file.h"
#include "sim/spec/embedded.h"
#include "sim/spec/limits.h"

extern const EmbeddedFiles lesson_files;

enum {
    STEPS_MOST = 20
};

#define DIGITS "0123456789"

void lesson_free(Lesson *lesson)
{
    for (size_t i = 0; i < lesson->step_count; i++) {
        value_unref(lesson->steps[i].policy.manifests);
    }
    value_unref(lesson->document);
    value_unref(lesson->objects);
    g_free(lesson->steps);
    g_free(lesson->tries);
    g_free(lesson->name);
    g_free(lesson->path);
    g_free(lesson);
}

static const char *optional_string(const Field *map, const char *key)
{
    const Field field = field_get(map, key);
    return field_string(&field, NULL);
}

static const Value *list_of_strings(const Field *list)
{
    for (size_t i = 0; i < field_count(list); i++) {
        const Field item = field_at(list, i);
        field_string(&item, NULL);
    }
    return list->value;
}

/* Lines in messages are those of the lesson's file, given that the YAML starts under its `[[`. */
static Value *read_objects(const Field *manifests)
{
    const char *yaml = field_string(manifests, NULL);
    if (!yaml || !field_ok(manifests)) {
        return NULL;
    }
    const Origin origin = field_origin(manifests);
    g_autofree char *lines_above = g_strnfill((gsize)origin.line, '\n');
    g_autofree char *placed = g_strconcat(lines_above, yaml, NULL);
    Value *objects = yaml_text_documents(placed, origin.file, NULL, manifests->error);
    if (objects && !value_get(value_at(objects, 0), "kind")) {
        field_fail(manifests,
                   "expected Kubernetes objects as YAML text, as a lesson reads no manifest files");
    }
    return objects;
}

static void check_step_name(const Lesson *lesson, const Field *name)
{
    const char *text = field_string(name, NULL);
    if (!text) {
        return;
    }
    if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*\\z", text, 0, 0)) {
        field_expected(name, "a Lua name, of letters, digits and _");
    }
    for (size_t i = 0; i < lesson->step_count; i++) {
        if (g_strcmp0(lesson->steps[i].name, text) == 0) {
            field_expected(name, "a name that no other step has");
        }
    }
}

static LessonStep read_step(const Lesson *lesson, const Field *table, const Field *root)
{
    field_allow_keys(table, FIELD_WORDS("title", "text", "name", "set", "remove", "events", "manifests",
                                        "workload", "chart", "waterfall", "claims", FIGURE_KEYS));
    const Field name = field_get(table, "name"), chart = field_get(table, "chart");
    const Field claims = field_get(table, "claims"), manifests = field_get(table, "manifests");
    const Field set = field_get(table, "set"), waterfall = field_get(table, "waterfall");
    const char *title = field_required_string(table, "title");
    check_step_name(lesson, &name);
    field_required_string(table, "text");
    field_key_count(&set);
    Figure figure = figure_read(table, root);
    if (figure.views == 0 && !field_bool(&chart, true)) {
        figure.views = 1U << VIEW_SAMPLES | 1U << VIEW_LAG;
    }
    return (LessonStep){.title = title,
                        .figure = figure,
                        .name = field_string(&name, NULL),
                        .workload = optional_string(table, "workload"),
                        .text = value_get(table->value, "text"),
                        .claims = list_of_strings(&claims),
                        .chart = field_bool(&chart, true),
                        .waterfall = field_bool(&waterfall, false),
                        .policy = {.name = title,
                                   .settings = set.value,
                                   .manifests = read_objects(&manifests),
                                   .remove = value_get(table->value, "remove"),
                                   .events = value_get(table->value, "events")}};
}

static void read_steps(Lesson *lesson, const Field *steps)
{
    const size_t count = field_count(steps);
    if (count < 1 || count > STEPS_MOST) {
        field_fail(steps, "found %zu steps, expected from 1 to %d", count, STEPS_MOST);
        return;
    }
    lesson->steps = g_new0(LessonStep, count);
    for (; lesson->step_count < count; lesson->step_count++) {
        const Field table = field_at(steps, lesson->step_count);
        lesson->steps[lesson->step_count] = read_step(lesson, &table, steps->parent);
    }
}

static void read_tries(Lesson *lesson, const Field *tries)
{
    lesson->try_count = field_count(tries);
    lesson->tries = g_new0(LessonTry, lesson->try_count);
    for (size_t i = 0; i < lesson->try_count; i++) {
        const Field table = field_at(tries, i);
        field_allow_keys(&table, FIELD_WORDS("text", "set"));
        const Field set = field_get(&table, "set");
        lesson->tries[i] = (LessonTry){field_required_string(&table, "text"), list_of_strings(&set)};
    }
}

static Guess read_guess(const Field *guess)
{
    if (!field_present(guess)) {
        return (Guess){0};
    }
    field_allow_keys(guess, FIELD_WORDS("question", "choices"));
    const Field choices = field_require(guess, "choices");
    for (size_t i = 0; i < field_count(&choices); i++) {
        const Field choice = field_at(&choices, i);
        field_allow_keys(&choice, FIELD_WORDS("text", "when"));
        field_required_string(&choice, "text");
        field_required_string(&choice, "when");
    }
    if (field_count(&choices) < 2) {
        field_expected(&choices, "two or more");
    }
    return (Guess){field_required_string(guess, "question"), choices.value};
}

static const Value *read_terms(const Field *terms)
{
    for (size_t i = 0; i < field_key_count(terms); i++) {
        const Field meaning = field_at(terms, i);
        field_string(&meaning, NULL);
    }
    return terms->value;
}

static bool read_lesson(Lesson *lesson, GError **error)
{
    GError *problem = NULL;
    const Field root = field_root(lesson->document, NULL, &problem);
    if (!value_get(lesson->document, "steps") && !value_get(lesson->document, "title")) {
        field_fail(&root, "this is not a lesson, expected it to end in return { title = ..., steps = ... }");
    }
    field_allow_keys(&root, FIELD_WORDS("title", "question", "intro", "manifests", "scenario", "steps",
                                        "takeaway", "try", "guess", "terms", FIGURE_KEYS));
    lesson->title = field_required_string(&root, "title");
    lesson->question = field_required_string(&root, "question");
    lesson->intro = optional_string(&root, "intro");
    lesson->takeaway = optional_string(&root, "takeaway") ? value_get(lesson->document, "takeaway") : NULL;
    const Field manifests = field_require(&root, "manifests"), scenario = field_require(&root, "scenario");
    lesson->yaml = field_string(&manifests, "");
    lesson->objects = read_objects(&manifests);
    lesson->scenario = scenario.value;
    if (field_key_count(&scenario) > 0 && value_get(scenario.value, "manifests")) {
        field_fail(&scenario, "has `manifests`, expected them beside `scenario`, as YAML text");
    }
    const Field steps = field_require(&root, "steps"), tries = field_get(&root, "try");
    read_steps(lesson, &steps);
    read_tries(lesson, &tries);
    const Field guess = field_get(&root, "guess"), terms = field_get(&root, "terms");
    lesson->guess = read_guess(&guess);
    lesson->terms = read_terms(&terms);
    if (problem) {
        g_propagate_error(error, problem);
    }
    return !problem;
}

/* "lag" of "lessons/01-lag.lua". */
static char *name_of_file(const char *path)
{
    g_autofree char *file = g_filename_display_basename(path);
    file[strlen(file) - strlen(".lua")] = '\0';
    const size_t digits = strspn(file, DIGITS);
    return g_strdup(digits > 0 && file[digits] == '-' && file[digits + 1] ? file + digits + 1 : file);
}

static Lesson *lesson_from_text(const char *text, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(Lesson) lesson = g_new0(Lesson, 1);
    lesson->name = name_of_file(path);
    lesson->document = script_evaluate(&(Source){text, text_file_name(path), true}, folder, NULL, error);
    return lesson->document && read_lesson(lesson, error) ? g_steal_pointer(&lesson) : NULL;
}

static Lesson *built_in(size_t index, GError **error)
{
    return lesson_from_text(lesson_files.files[index].bytes, lesson_files.files[index].name, error);
}

GPtrArray *lessons_built_in(GError **error)
{
    g_autoptr(GPtrArray) lessons = g_ptr_array_new_with_free_func((GDestroyNotify)lesson_free);
    for (size_t i = 0; i < lesson_files.count; i++) {
        Lesson *lesson = built_in(i, error);
        if (!lesson) {
            return NULL;
        }
        g_ptr_array_add(lessons, lesson);
    }
    return g_steal_pointer(&lessons);
}

GStrv lesson_names(void)
{
    GStrv names = g_new0(char *, lesson_files.count + 1);
    for (size_t i = 0; i < lesson_files.count; i++) {
        names[i] = name_of_file(lesson_files.files[i].name);
    }
    return names;
}

static Lesson *lesson_find(const char *name, GError **error)
{
    guint64 number;
    if (g_ascii_string_to_unsigned(name, 10, 1, lesson_files.count, &number, NULL)) {
        return built_in(number - 1, error);
    }
    g_auto(GStrv) names = lesson_names();
    for (size_t i = 0; names[i]; i++) {
        if (g_ascii_strcasecmp(names[i], name) == 0) {
            return built_in(i, error);
        }
    }
    g_autofree char *typed = g_utf8_make_valid(name, -1);
    g_autofree char *hint = suggest_text(typed, (const char *const *)names);
    g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "learn: there is no lesson \"%s\", %s", typed, hint);
    return NULL;
}

Lesson *lesson_load(const char *name, GError **error)
{
    if (!scenario_file_is_lua(name)) {
        return lesson_find(name, error);
    }
    g_autofree char *text = text_file_read(name, LIMIT_DOCUMENT_MIB, NULL, NULL, error);
    Lesson *lesson = text ? lesson_from_text(text, name, error) : NULL;
    if (lesson) {
        lesson->path = g_strdup(name);
    }
    return lesson;
}

Inputs *lesson_inputs(const Lesson *lesson, const InputOptions *options, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(lesson->path ? lesson->path : "");
    const InputValues values = {lesson->scenario, lesson->objects, folder};
    return inputs_from_values(&values, options ? options : &(InputOptions){0}, error);
}
