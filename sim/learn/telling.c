#include "sim/learn/telling.h"

#include <string.h>

#include "sim/input/settings/vary.h"
#include "sim/spec/format.h"
#include "sim/spec/shell.h"

void telling_free(Telling *telling)
{
    for (size_t i = 0; i < telling->lesson->step_count; i++) {
        g_clear_pointer(&telling->steps[i].result, result_free);
        g_clear_pointer(&telling->steps[i].spec, spec_free);
        g_free(telling->steps[i].text);
    }
    g_ptr_array_unref(telling->false_claims);
    g_free(telling->takeaway);
    g_free(telling->steps);
    g_free(telling);
}

static bool run_step(const Inputs *inputs, const LessonStep *step, ToldStep *told, GError **error)
{
    const RecordOptions plan = {.engine = ENGINE_AUTO,
                                .seed = LESSON_SEED,
                                .findings = true,
                                .events = true,
                                .timeline = true,
                                .episodes = true};
    told->spec = inputs_resolve(inputs, &step->policy, error);
    told->result = told->spec ? result_of_run(told->spec, &plan, error) : NULL;
    if (!told->result) {
        return false;
    }
    for (size_t i = 0; i < told->result->workload_count; i++) {
        if (!step->workload || g_str_equal(step->workload, told->result->workloads[i].name)) {
            told->spec->picked = g_intern_string(told->result->workloads[i].name); /* for plots */
            told->view = (RunView){told->result, &told->result->workloads[i]};
            return true;
        }
    }
    origin_fail(error, value_origin(step->text),
                "the step \"%s\" has no workload %s, expected one of its manifests", step->title,
                step->workload ? step->workload : "to show");
    return false;
}

Telling *telling_run(const Lesson *lesson, const InputOptions *options, GError **error)
{
    g_autoptr(Inputs) inputs = lesson_inputs(lesson, options, error);
    if (!inputs) {
        return NULL;
    }
    g_autoptr(Telling) telling = g_new0(Telling, 1);
    telling->lesson = lesson;
    telling->steps = g_new0(ToldStep, lesson->step_count);
    telling->false_claims = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < lesson->step_count; i++) {
        if (!run_step(inputs, &lesson->steps[i], &telling->steps[i], error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&telling);
}

static bool tell_step(Telling *telling, size_t index, Expressions *expressions, GError **error)
{
    const LessonStep *step = &telling->lesson->steps[index];
    ToldStep *told = &telling->steps[index];
    if (!expressions_bind(expressions, NULL, &told->view, value_origin(step->text), error)) {
        return false;
    }
    for (size_t i = 0; i < value_count(step->claims); i++) {
        const Value *claim = value_at(step->claims, i);
        bool holds;
        if (!expressions_test(expressions, claim, &holds, error)) {
            return false;
        }
        if (!holds) {
            g_autofree char *place = origin_text(value_origin(claim));
            g_ptr_array_add(telling->false_claims,
                            g_strdup_printf("%s: the run of \"%s\" contradicts its claim: %s", place,
                                            step->title, value_string(claim)));
        }
    }
    told->text = expressions_fill(expressions, step->text, error);
    return told->text != NULL;
}

/* Its `run` is the first step's. */
static bool judge_guess(Telling *telling, Expressions *expressions, GError **error)
{
    const Value *choices = telling->lesson->guess.choices;
    if (!expressions_bind(expressions, NULL, &telling->steps[0].view, value_origin(choices), error)) {
        return false;
    }
    size_t right = 0;
    for (size_t i = 0; i < value_count(choices); i++) {
        bool holds;
        if (!expressions_test(expressions, value_get(value_at(choices, i), "when"), &holds, error)) {
            return false;
        }
        right += holds;
        telling->right_choice = holds ? i : telling->right_choice;
    }
    if (right != 1) {
        g_autofree char *place = origin_text(value_origin(choices));
        sentences_add(telling->false_claims,
                      "%s: the runs make %zu of the guess's choices right, expected one", place, right);
    }
    return true;
}

Telling *telling_new(const Lesson *lesson, GError **error)
{
    g_autoptr(Telling) telling = telling_run(lesson, NULL, error);
    g_autoptr(Expressions) expressions =
        telling ? expressions_new(value_origin(lesson->document), error) : NULL;
    bool fine = expressions != NULL;
    for (size_t i = 0; fine && i < lesson->step_count; i++) {
        const LessonStep *step = &lesson->steps[i];
        fine = expressions_bind(expressions, step->name, &telling->steps[i].view, value_origin(step->text),
                                error);
    }
    fine = fine && (!lesson->guess.question || judge_guess(telling, expressions, error));
    for (size_t i = 0; fine && i < lesson->step_count; i++) {
        fine = tell_step(telling, i, expressions, error);
    }
    if (fine && lesson->takeaway) {
        telling->takeaway = expressions_fill(expressions, lesson->takeaway, error);
        fine = telling->takeaway != NULL;
    }
    return fine ? g_steal_pointer(&telling) : NULL;
}

GStrv telling_paragraphs(const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text ? text : ""));
    GStrv paragraphs = g_regex_split_simple("\\s*\\n\\s*\\n\\s*", trimmed, 0, 0);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n\\s*", *paragraph, 0, 0);
        g_free(*paragraph);
        *paragraph = g_strjoinv(" ", lines);
    }
    return paragraphs;
}

static void append_value(GString *text, const Value *value)
{
    g_autofree char *written = vary_value_text(value);
    g_string_append(text, written);
}

char *telling_changes(const LessonStep *step)
{
    const Policy *policy = &step->policy;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < value_count(policy->settings); i++) {
        g_string_append_printf(text, "; %s = ", value_key_at(policy->settings, i));
        append_value(text, value_at(policy->settings, i));
    }
    for (size_t i = 0; i < value_count(policy->remove); i++) {
        g_string_append(text, "; without ");
        append_value(text, value_at(policy->remove, i));
    }
    for (size_t i = 0; i < value_count(policy->manifests); i++) {
        g_string_append(text, "; a new ");
        append_value(text, value_get(value_at(policy->manifests, i), "kind"));
    }
    for (size_t i = 0; i < value_count(policy->events); i++) {
        g_string_append(text, "; the event ");
        append_value(text, value_at(policy->events, i));
    }
    return text->len > 0 ? g_strdup(text->str + strlen("; ")) : NULL;
}

char *telling_command(const Lesson *lesson, const LessonTry *suggestion)
{
    GString *command = g_string_new("hpasim learn");
    shell_append_word(command, lesson->path ? lesson->path : lesson->name);
    for (size_t i = 0; i < value_count(suggestion->settings); i++) {
        shell_append_word(command, "--set");
        shell_append_word(command, value_string(value_at(suggestion->settings, i)));
    }
    return g_string_free(command, FALSE);
}
