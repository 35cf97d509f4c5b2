#include "sim/commands/commands.h"
#include "sim/learn/lesson_page.h"
#include "sim/learn/lesson_screen.h"
#include "sim/output/formats/file_set.h"
#include "sim/output/formats/html.h"

static GPtrArray *load_named(char **names, GError **error)
{
    g_autoptr(GPtrArray) lessons = g_ptr_array_new_with_free_func((GDestroyNotify)lesson_free);
    for (; *names; names++) {
        Lesson *lesson = lesson_load(*names, error);
        if (!lesson) {
            return NULL;
        }
        g_ptr_array_add(lessons, lesson);
    }
    return g_steal_pointer(&lessons);
}

static void note_false_claims(const Telling *telling, Outcome *outcome)
{
    for (guint i = 0; i < telling->false_claims->len; i++) {
        g_ptr_array_add(outcome->notes, g_strdup(telling->false_claims->pdata[i]));
        outcome->negative = true;
    }
}

static bool teach(const Lesson *lesson, const Options *options, Outcome *outcome, GError **error)
{
    Screen screen = {.text = outcome->text, .style = options->style};
    if (options->inputs.settings) {
        g_autoptr(Telling) written = telling_run(lesson, NULL, error);
        g_autoptr(Telling) changed = written ? telling_run(lesson, &options->inputs, error) : NULL;
        if (changed) {
            lesson_screen_changed(&screen, written, changed);
        }
        return changed != NULL;
    }
    g_autoptr(Telling) telling = telling_new(lesson, error);
    if (telling) {
        lesson_screen_draw(&screen, telling);
        note_false_claims(telling, outcome);
    }
    return telling != NULL;
}

static FileSet *make_pages(const GPtrArray *lessons, const char *folder, Outcome *outcome, GError **error)
{
    g_autoptr(FileSet) pages = file_set_new();
    g_autoptr(GPtrArray) index = lesson_index_new(lessons, folder);
    for (guint i = 0; i < lessons->len; i++) {
        g_autoptr(Telling) telling = telling_new(lessons->pdata[i], error);
        GString *page = telling ? lesson_page(telling, &(LessonSite){.index = index}, error) : NULL;
        if (!page) {
            return NULL;
        }
        g_autofree char *file = lesson_page_file(lessons->pdata[i]);
        file_set_put(pages, file, HTML_MARK, page);
        note_false_claims(telling, outcome);
    }
    file_set_put(pages, LESSON_INDEX_FILE, HTML_MARK, lesson_index_page(index, false));
    return g_steal_pointer(&pages);
}

static bool export_pages(const GPtrArray *lessons, const char *folder, Outcome *outcome, GError **error)
{
    g_autoptr(FileSet) pages =
        lesson_index_check_names(lessons, error) ? make_pages(lessons, folder, outcome, error) : NULL;
    if (!pages) {
        return false;
    }
    if (outcome->negative) {
        g_ptr_array_add(outcome->notes, g_strdup("No pages were written."));
        return true;
    }
    if (!file_set_write(pages, folder, error)) {
        return false;
    }
    g_autofree char *index = g_build_filename(folder, LESSON_INDEX_FILE, NULL);
    g_ptr_array_add(outcome->notes, g_strdup_printf("Wrote the lessons; open %s", index));
    return true;
}

bool command_learn(const Options *options, Outcome *outcome, GError **error)
{
    char **names = options->inputs.files;
    if (options->inputs.settings && (!names || options->export_to)) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "learn: --set needs a lesson and no --export, as in: hpasim learn lag --set hpa.target=50");
        return false;
    }
    if (names && names[1] && !options->export_to) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "learn: found several lessons, expected one, or --export");
        return false;
    }
    g_autoptr(GPtrArray) lessons = names ? load_named(names, error) : lessons_built_in(error);
    if (!lessons) {
        return false;
    }
    if (options->export_to) {
        return export_pages(lessons, options->export_to, outcome, error);
    }
    if (names) {
        return teach(lessons->pdata[0], options, outcome, error);
    }
    lesson_screen_list(&(Screen){.text = outcome->text, .style = options->style}, lessons);
    return true;
}
