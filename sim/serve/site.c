#include "sim/serve/site.h"

#include "sim/input/scenario/scenario_file.h"
#include "sim/learn/lesson_page.h"
#include "sim/output/common/names.h"
#include "sim/output/formats/html.h"
#include "sim/output/page/page_script.h"
#include "sim/serve/subprocess.h"

enum {
    SCRIPT_MOST_S = 10
};

static char *find_steps(const void *path, GError **error)
{
    g_autoptr(Value) document = scenario_load(path, NULL, error);
    return document ? g_strdup(value_get(document, "steps") ? "steps" : "") : NULL;
}

/* A script that fails counts as a scenario, whose reader then says why. */
static bool is_lesson(const char *path)
{
    g_autofree char *found =
        scenario_file_is_lua(path) ? subprocess_run(find_steps, path, SCRIPT_MOST_S, NULL) : NULL;
    return found && *found;
}

static GStrv end_list(GStrvBuilder *builder)
{
    g_auto(GStrv) list = g_strv_builder_end(builder);
    return *list ? g_steal_pointer(&list) : NULL;
}

void site_open(Site *site, const Options *options)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_autoptr(GStrvBuilder) lessons = g_strv_builder_new();
    for (char **path = options->inputs.files; path && *path; path++) {
        g_strv_builder_add(is_lesson(*path) ? lessons : files, *path);
    }
    *site = (Site){options, end_list(files), end_list(lessons)};
}

void site_clear(Site *site)
{
    g_strfreev(site->files);
    g_strfreev(site->lesson_files);
}

static gboolean has_same_name(const void *lesson, const void *other)
{
    return g_ascii_strcasecmp(((const Lesson *)lesson)->name, ((const Lesson *)other)->name) == 0;
}

GPtrArray *site_lessons(const Site *site, GError **error)
{
    g_autoptr(GPtrArray) lessons = lessons_built_in(error);
    for (char **path = site->lesson_files; lessons && path && *path; path++) {
        Lesson *lesson = lesson_load(*path, error);
        guint place;
        if (!lesson) {
            return NULL;
        }
        if (g_ptr_array_find_with_equal_func(lessons, lesson, has_same_name, &place) &&
            !((const Lesson *)lessons->pdata[place])->path) {
            g_ptr_array_remove_index(lessons, place);
        }
        g_ptr_array_add(lessons, lesson);
    }
    return lessons && lesson_index_check_names(lessons, error) ? g_steal_pointer(&lessons) : NULL;
}

static GString *playground_page(const Site *site, const GPtrArray *lessons)
{
    json_t *list = json_array();
    for (guint i = 0; i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        json_array_append_new(
            list, json_pack("{so so}", "name", json_text(lesson->name), "title", json_text(lesson->title)));
    }
    g_autofree char *files = site->files ? g_strjoinv(", ", site->files) : NULL;
    GString *page = g_string_new(NULL);
    html_begin(page, "hpasim playground", FIELD_WORDS("charts.css", "player.css", "playground.css"));
    g_string_append(page, "<noscript><p>The playground needs JavaScript.</p></noscript>\n</main>\n");
    page_script_append(page, "playground.js",
                       json_pack("{so ss so so}", "files", json_text(files), "index", LESSON_INDEX_FILE,
                                 "lessons", list, "engine",
                                 json_text(ENGINE_CHOICES[site->options->engine])));
    html_end(page);
    return page;
}

static GString *page_of_lesson(const Lesson *lesson, const GPtrArray *index, GError **error)
{
    g_autoptr(Telling) telling = telling_new(lesson, error);
    if (telling && telling->false_claims->len > 0) {
        g_set_error_literal(error, HPASIM_ERROR, ERROR_INPUT, telling->false_claims->pdata[0]);
        return NULL;
    }
    return telling ? lesson_page(telling, &(LessonSite){.index = index, .served = true}, error) : NULL;
}

static GString *page_in(const Site *site, const GPtrArray *lessons, const char *file, GError **error)
{
    g_autoptr(GPtrArray) index = lesson_index_new(lessons, NULL);
    if (g_str_equal(file, PLAYGROUND_FILE) || (!*file && site->files)) {
        return playground_page(site, lessons);
    }
    if (!*file && site->lesson_files && !site->lesson_files[1]) {
        return page_of_lesson(lessons->pdata[lessons->len - 1], index, error);
    }
    if (!*file || g_str_equal(file, LESSON_INDEX_FILE)) {
        return lesson_index_page(index, true);
    }
    for (guint i = 0; i < lessons->len; i++) {
        g_autofree char *own = lesson_page_file(lessons->pdata[i]);
        if (g_str_equal(file, own)) {
            return page_of_lesson(lessons->pdata[i], index, error);
        }
    }
    return g_string_new(NULL);
}

char *site_page(const Site *site, const char *file, GError **error)
{
    g_autoptr(GPtrArray) lessons = site_lessons(site, error);
    GString *page = lessons ? page_in(site, lessons, file, error) : NULL;
    return page ? g_string_free(page, FALSE) : NULL;
}
