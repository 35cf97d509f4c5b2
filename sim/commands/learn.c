#include "sim/commands/commands.h"
#include "sim/learn/lesson_page.h"
#include "sim/learn/lesson_screen.h"
#include "sim/output/formats/file_set.h"
#include "sim/output/formats/gnuplot.h"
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

/* Without regard to case, as the folder may be copied to a disk that has none. */
static bool check_page_names(const GPtrArray *lessons, GError **error)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(taken, g_strdup(LESSON_INDEX_FILE));
    for (guint i = 0; i < lessons->len; i++) {
        g_autofree char *file = lesson_page_file(lessons->pdata[i]);
        if (!g_hash_table_add(taken, g_ascii_strdown(file, -1))) {
            g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                        "--export: two pages would be %s, expected a name of its own for each lesson", file);
            return false;
        }
    }
    return true;
}

static FileSet *make_pages(const GPtrArray *lessons, Outcome *outcome, GError **error)
{
    g_autoptr(FileSet) pages = file_set_new();
    for (guint i = 0; i < lessons->len; i++) {
        const Lesson *next = i + 1 < lessons->len ? lessons->pdata[i + 1] : NULL;
        g_autoptr(Telling) telling = telling_new(lessons->pdata[i], error);
        GString *page = telling ? lesson_page(telling, next, error) : NULL;
        if (!page) {
            return NULL;
        }
        g_autofree char *file = lesson_page_file(lessons->pdata[i]);
        file_set_put(pages, file, HTML_MARK, page);
        note_false_claims(telling, outcome);
    }
    file_set_put(pages, LESSON_INDEX_FILE, HTML_MARK, lesson_page_index(lessons));
    return g_steal_pointer(&pages);
}

static bool export_pages(const GPtrArray *lessons, const char *folder, Outcome *outcome, GError **error)
{
    g_autoptr(FileSet) pages = check_page_names(lessons, error) ? make_pages(lessons, outcome, error) : NULL;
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
    if (!gnuplot_is_installed()) {
        g_ptr_array_add(outcome->notes,
                        g_strdup("gnuplot is not on the PATH, so the charts are drawn in text."));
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
