#include "sim/serve/uploads.h"

#include <glib/gstdio.h>
#include <string.h>

#include "sim/input/scenario/scenario_file.h"

enum {
    ID_LETTERS = 24,
    FILES_MOST = 1024,
};

typedef struct {
    char *id; /* "DIGEST/NAME" */
    GBytes *content;
} Upload;

struct Uploads {
    GPtrArray *files; /* of Upload, the oldest first */
    size_t bytes;
};

static void upload_free(void *data)
{
    Upload *upload = data;
    g_free(upload->id);
    g_bytes_unref(upload->content);
    g_free(upload);
}

Uploads *uploads_new(void)
{
    Uploads *uploads = g_new0(Uploads, 1);
    uploads->files = g_ptr_array_new_with_free_func(upload_free);
    return uploads;
}

void uploads_free(Uploads *uploads)
{
    g_ptr_array_unref(uploads->files);
    g_free(uploads);
}

static const Upload *find(const Uploads *uploads, const char *id)
{
    for (guint i = 0; i < uploads->files->len; i++) {
        const Upload *upload = uploads->files->pdata[i];
        if (g_strcmp0(upload->id, id) == 0) {
            return upload;
        }
    }
    return NULL;
}

const char *uploads_add(Uploads *uploads, const char *name, GBytes *content, GError **error)
{
    if (!name || !g_utf8_validate(name, -1, NULL) ||
        !g_regex_match_simple("^[^-./][^/]{0,100}\\z", name, 0, 0)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "expected a file whose name has at most 100 letters, and no \"-\" or \".\" in front");
        return NULL;
    }
    if (scenario_file_is_lua(name)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "%s: a scenario can read other files, so the page takes none; name it after hpasim serve",
                    name);
        return NULL;
    }
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
    g_autofree char *id = g_strdup_printf("%.*s/%s", ID_LETTERS, digest, name);
    const Upload *known = find(uploads, id);
    if (known) {
        return known->id;
    }
    Upload *upload = g_new(Upload, 1);
    *upload = (Upload){g_steal_pointer(&id), g_bytes_ref(content)};
    g_ptr_array_add(uploads->files, upload);
    uploads->bytes += g_bytes_get_size(content);
    while (uploads->bytes > (size_t)UPLOADS_MOST_MIB << 20 || uploads->files->len > FILES_MOST) {
        uploads->bytes -= g_bytes_get_size(((Upload *)uploads->files->pdata[0])->content);
        g_ptr_array_remove_index(uploads->files, 0);
    }
    return upload->id;
}

/* Returns its name, for the caller to free. */
static char *unpack_one(const Uploads *uploads, const json_t *id, Unpacked *unpacked, GError **error)
{
    const Upload *upload = find(uploads, json_string_value(id));
    if (!upload) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "This server does not have the dropped files, which stay only while it runs. Drop them again.");
        return NULL;
    }
    unpacked->folder = unpacked->folder ? unpacked->folder : g_dir_make_tmp("hpasim-XXXXXX", error);
    const char *name = upload->id + ID_LETTERS + 1;
    g_autofree char *path = unpacked->folder ? g_build_filename(unpacked->folder, name, NULL) : NULL;
    if (path && g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s: two files have this name, expected one", name);
        return NULL;
    }
    gsize size;
    const char *bytes = g_bytes_get_data(upload->content, &size);
    return path && g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, error)
               ? g_strdup(name)
               : NULL;
}

bool uploads_unpack(const Uploads *uploads, const json_t *request, Unpacked *unpacked, GError **error)
{
    const json_t *manifests = json_object_get(request, "manifests"),
                 *trace = json_object_get(request, "trace");
    const size_t count = json_array_size(manifests);
    unpacked->manifests = count > 0 ? g_new0(char *, count + 1) : NULL;
    for (size_t i = 0; i < count; i++) {
        unpacked->manifests[i] = unpack_one(uploads, json_array_get(manifests, i), unpacked, error);
        if (!unpacked->manifests[i]) {
            return false;
        }
    }
    unpacked->trace = json_is_string(trace) ? unpack_one(uploads, trace, unpacked, error) : NULL;
    return unpacked->trace || !json_is_string(trace);
}

void unpacked_clear(Unpacked *unpacked)
{
    g_autoptr(GDir) listing = unpacked->folder ? g_dir_open(unpacked->folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(unpacked->folder, name, NULL);
        g_unlink(path);
    }
    if (unpacked->folder) {
        g_rmdir(unpacked->folder);
    }
    g_free(unpacked->folder);
    g_strfreev(unpacked->manifests);
    g_free(unpacked->trace);
}
