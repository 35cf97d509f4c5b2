#include "sim/input/manifests/manifest_files.h"

#include <string.h>

#include "models/base/compare.h"
#include "sim/input/document/json.h"
#include "sim/input/document/text_file.h"
#include "sim/input/document/yaml_text.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

#define KUSTOMIZE_COMMAND "kustomize build FOLDER | hpasim run -"

/* libyaml reads nearly all JSON, and keeps the lines for messages. Jansson gets the rest: objects back to
 * back, surrogate pairs, very long keys. */
static Value *parse_file(const char *path, OpenedFiles *opened, GError **error)
{
    g_autofree char *text = text_file_read(path, LIMIT_DOCUMENT_MIB, NULL, opened, error);
    if (!text) {
        return NULL;
    }
    const char *file = text_file_name(path);
    g_autoptr(GError) as_yaml = NULL;
    g_autoptr(GError) as_json = NULL;
    bool malformed;
    Value *documents = yaml_text_documents(text, file, &malformed, &as_yaml);
    const char first = text[strspn(text, " \t\r\n")];
    if (malformed && (first == '{' || text_file_has_extension(path, "json"))) {
        if (!json_check_limits(text, strlen(text), LIMIT_NODES_EXPANDED, (Origin){file, 0}, error)) {
            return NULL;
        }
        documents = json_parse_documents(text, file, &as_json);
    }
    if (!documents) {
        g_propagate_error(error, as_json && text_file_has_extension(path, "json")
                                     ? g_steal_pointer(&as_json)
                                     : g_steal_pointer(&as_yaml));
    }
    return documents;
}

/* The API server leaves `apiVersion` and `kind` out of the items of a typed list, such as a DeploymentList.
 */
static Value *typed_item(const Value *list, const Value *item)
{
    const char *kind = value_string(value_get(list, "kind"));
    const Value *version = value_get(list, "apiVersion");
    if (!kind || !version || g_str_equal(kind, "List") || value_kind(item) != VALUE_MAP ||
        value_get(item, "kind")) {
        return (Value *)value_ref(item);
    }
    g_autofree char *item_kind = g_strndup(kind, strlen(kind) - strlen("List"));
    Value *typed = value_copy(item);
    value_put(typed, "apiVersion", value_ref(version));
    value_put(typed, "kind", value_new_string(value_origin(item), item_kind));
    return typed;
}

static void unpack(const Value *document, Value *objects)
{
    const char *kind = value_string(value_get(document, "kind"));
    const Value *items = kind && g_str_has_suffix(kind, "List") ? value_get(document, "items") : document;
    if (value_kind(items) != VALUE_LIST) {
        value_append(objects, value_ref(document));
        return;
    }
    for (size_t i = 0; i < value_count(items); i++) {
        g_autoptr(Value) item = typed_item(document, value_at(items, i));
        unpack(item, objects);
    }
}

static bool add_objects(const Value *documents, const char *path, Value *objects, GError **error)
{
    unpack(documents, objects);
    if (value_count(objects) > LIMIT_OBJECTS) {
        origin_fail(error, (Origin){text_file_name(path), 0},
                    "with this file there are more objects than the limit of %s",
                    format_number(LIMIT_OBJECTS).text);
        return false;
    }
    return true;
}

static bool read_file(const char *path, Value *objects, OpenedFiles *opened, GError **error)
{
    g_autoptr(Value) documents = parse_file(path, opened, error);
    return documents && add_objects(documents, path, objects, error);
}

/* A folder may also hold a chart's values, a patch or a CI file. */
static bool read_file_of_folder(const char *path, Value *objects, GPtrArray *notes, OpenedFiles *opened,
                                GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        origin_fail(
            error, (Origin){text_file_name(path), 0},
            "a pipe or a device, which could be waited for without end; expected only files in a folder");
        return false;
    }
    g_autoptr(Value) found = value_new_list((Origin){0});
    if (!read_file(path, found, opened, error)) {
        return false;
    }
    g_autofree char *name = g_path_get_basename(path);
    if (g_str_has_prefix(name, "kustomization.")) {
        g_ptr_array_add(notes,
                        g_strdup_printf("%s is not applied: its patches, names and replica counts are left "
                                        "out. For those, run: " KUSTOMIZE_COMMAND,
                                        path));
        return true;
    }
    bool any = false;
    for (size_t i = 0; i < value_count(found); i++) {
        any = any || value_get(value_at(found, i), "kind") || value_get(value_at(found, i), "metadata");
    }
    if (any) {
        return add_objects(found, path, objects, error);
    }
    if (value_count(found) > 0) {
        g_ptr_array_add(notes, g_strdup_printf("%s is skipped: it holds no Kubernetes object.", path));
    }
    return true;
}

static bool list_folder(const char *path, GPtrArray *files, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &problem);
    if (!folder) {
        origin_fail(error, (Origin){text_file_name(path), 0}, "%s", problem->message);
        return false;
    }
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (name[0] == '.') {
            continue;
        }
        if (g_file_test(child, G_FILE_TEST_IS_DIR)) {
            /* A link to a folder could lead in a circle. */
            if (!g_file_test(child, G_FILE_TEST_IS_SYMLINK) && !list_folder(child, files, error)) {
                return false;
            }
        } else if (text_file_has_extension(name, "yaml") || text_file_has_extension(name, "yml") ||
                   text_file_has_extension(name, "json")) {
            g_ptr_array_add(files, g_steal_pointer(&child));
        }
    }
    return true;
}

bool manifest_files_read(const char *path, Value *objects, GPtrArray *notes, OpenedFiles *opened,
                         GError **error)
{
    if (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return read_file(path, objects, opened, error);
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!list_folder(path, files, error)) {
        return false;
    }
    if (files->len == 0) {
        origin_fail(error, (Origin){text_file_name(path), 0},
                    "the folder has no manifests, expected files that end in .yaml, .yml or .json");
        return false;
    }
    g_ptr_array_sort(files, compare_strings);
    for (guint i = 0; i < files->len; i++) {
        if (!read_file_of_folder(files->pdata[i], objects, notes, opened, error)) {
            return false;
        }
    }
    return true;
}

const char *manifest_files_kustomize_note(const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++) {
        if (g_str_has_suffix(notes->pdata[i], KUSTOMIZE_COMMAND)) {
            return notes->pdata[i];
        }
    }
    return NULL;
}
