#include "sim/learn/lesson_index.h"

#include <string.h>

#include "models/base/compare.h"
#include "sim/output/formats/file_mark.h"
#include "sim/output/formats/html.h"

#define TITLE "Lessons in Kubernetes autoscaling"

/* An item is one line of well-formed XML, and its texts are those of the link and after it. */
#define ITEM_START "<li><p><a href="

char *lesson_page_file(const Lesson *lesson)
{
    return g_strconcat(lesson->name, ".html", NULL);
}

static void entry_free(void *data)
{
    IndexEntry *entry = data;
    g_free(entry->file);
    g_free(entry->title);
    g_free(entry->question);
    g_free(entry);
}

/* Names are compared without regard to case, as the folder may be copied to a disk that has none. */
bool lesson_index_check_names(const GPtrArray *lessons, GError **error)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(taken, g_strdup(LESSON_INDEX_FILE));
    for (guint i = 0; i < lessons->len; i++) {
        g_autofree char *file = lesson_page_file(lessons->pdata[i]);
        if (!g_hash_table_add(taken, g_ascii_strdown(file, -1))) {
            g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                        "two pages would be %s, expected a name of its own for each lesson", file);
            return false;
        }
    }
    return true;
}

static gboolean has_file(const void *entry, const void *file)
{
    return g_ascii_strcasecmp(((const IndexEntry *)entry)->file, file) == 0;
}

static void read_link(GMarkupParseContext *parser G_GNUC_UNUSED, const char *element, const char **names,
                      const char **values, void *data, GError **error G_GNUC_UNUSED)
{
    IndexEntry *entry = data;
    if (g_str_equal(element, "a") && !entry->file && g_strcmp0(names[0], "href") == 0) {
        entry->file = g_uri_unescape_string(values[0], "/");
    }
}

static void read_text(GMarkupParseContext *parser, const char *text, gsize length, void *data,
                      GError **error G_GNUC_UNUSED)
{
    IndexEntry *entry = data;
    char **place =
        g_str_equal(g_markup_parse_context_get_element(parser), "a") ? &entry->title : &entry->question;
    if (length > 0 && !*place) {
        *place = g_strndup(text, length);
    }
}

/* NULL unless the line is an item whose page is in the folder. */
static IndexEntry *read_item(const char *line, const char *folder)
{
    static const GMarkupParser READER = {.start_element = read_link, .text = read_text};
    IndexEntry *entry = g_new0(IndexEntry, 1);
    g_autoptr(GString) xml = g_string_new(line);
    g_string_replace(xml, "<br>", "", 0);
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&READER, 0, entry, NULL);
    const bool whole =
        g_markup_parse_context_parse(parser, xml->str, -1, NULL) && entry->file && entry->title;
    g_autofree char *path = whole ? g_build_filename(folder, entry->file, NULL) : NULL;
    if (!whole || !file_has_mark(path, HTML_MARK)) {
        g_clear_pointer(&entry, entry_free);
    }
    return entry;
}

static void read_index(GPtrArray *index, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LESSON_INDEX_FILE, NULL);
    g_autofree char *text = NULL;
    if (!file_has_mark(path, HTML_MARK) || !g_file_get_contents(path, &text, NULL, NULL)) {
        return;
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        IndexEntry *entry = g_str_has_prefix(*line, ITEM_START) ? read_item(*line, folder) : NULL;
        if (entry) {
            g_ptr_array_add(index, entry);
        }
    }
}

static size_t rank_of(const IndexEntry *entry, char **built_in)
{
    g_autofree char *name = g_strndup(entry->file, strcspn(entry->file, "."));
    size_t rank = 0;
    while (built_in[rank] && !g_str_equal(built_in[rank], name)) {
        rank++;
    }
    return rank;
}

static int by_rank(const void *left, const void *right, void *built_in)
{
    const size_t a = rank_of(*(IndexEntry *const *)left, built_in),
                 b = rank_of(*(IndexEntry *const *)right, built_in);
    return COMPARE(a, b);
}

static char *on_one_line(const char *text)
{
    return g_strdelimit(g_strdup(text), "\r\n", ' ');
}

GPtrArray *lesson_index_new(const GPtrArray *lessons, const char *folder)
{
    GPtrArray *index = g_ptr_array_new_with_free_func(entry_free);
    if (folder) {
        read_index(index, folder);
    }
    for (guint i = 0; i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        IndexEntry *entry = g_new(IndexEntry, 1);
        *entry =
            (IndexEntry){lesson_page_file(lesson), on_one_line(lesson->title), on_one_line(lesson->question)};
        guint place = index->len;
        if (g_ptr_array_find_with_equal_func(index, entry->file, has_file, &place)) {
            g_ptr_array_remove_index(index, place);
        }
        g_ptr_array_insert(index, (gint)place, entry);
    }
    g_auto(GStrv) built_in = lesson_names();
    g_ptr_array_sort_with_data(index, by_rank, built_in);
    return index;
}

const IndexEntry *lesson_index_next(const GPtrArray *index, const Lesson *lesson)
{
    g_autofree char *file = lesson_page_file(lesson);
    guint place;
    return g_ptr_array_find_with_equal_func((GPtrArray *)index, file, has_file, &place) &&
                   place + 1 < index->len
               ? index->pdata[place + 1]
               : NULL;
}

void lesson_index_append_link(GString *page, const IndexEntry *entry)
{
    g_autofree char *address = g_uri_escape_string(entry->file, NULL, FALSE);
    html_printf(page, "<a href=\"%s\">%s</a>", address, entry->title);
}

GString *lesson_index_page(const GPtrArray *index, bool served)
{
    GString *page = g_string_new(NULL);
    html_begin(page, TITLE, NULL);
    html_element(page, "h1", NULL, TITLE);
    html_element(
        page, "p", NULL,
        "Each lesson asks one question, and plays out the answer. Every picture and number comes from a "
        "simulation by hpasim " HPASIM_VERSION ".");
    if (served) {
        g_string_append(page, "<p><a href=\"" PLAYGROUND_FILE
                              "\">Try your own service in the playground</a></p>\n");
    }
    g_string_append(page, "<ol class=\"cards\">\n");
    for (guint i = 0; i < index->len; i++) {
        const IndexEntry *entry = index->pdata[i];
        g_string_append(page, "<li><p>");
        lesson_index_append_link(page, entry);
        html_printf(page, "<br>%s</p></li>\n", entry->question ? entry->question : "");
    }
    g_string_append(page, "</ol>\n</main>\n");
    html_end(page);
    return page;
}
