#include "sim/input/opened_files.h"

#include "sim/input/scenario/load.h"

void opened_files_add(GHashTable *files, const Value *value)
{
    if (value_origin(value).file) {
        g_hash_table_add(files, (char *)value_origin(value).file);
    }
    load_list_files(load_in(value), files);
    for (size_t i = 0; i < value_count(value); i++) {
        opened_files_add(files, value_at(value, i));
    }
}

/* The curve of --load is in no document. Inputs that do not resolve write no result. */
static void add_load_option(GHashTable *files, const Inputs *inputs, const char *load)
{
    if (g_file_test(load, G_FILE_TEST_EXISTS)) {
        g_hash_table_add(files, (char *)g_intern_string(load));
        return;
    }
    g_autoptr(GError) reported_later = NULL;
    g_autoptr(Spec) spec = inputs_resolve(inputs, NULL, &reported_later);
    for (size_t i = 0; spec && i < spec->workload_count; i++) {
        load_list_files(spec->workloads[i].app.written_load, files);
    }
}

GHashTable *opened_files_new(const Inputs *inputs, const InputOptions *options)
{
    GHashTable *files = g_hash_table_new(g_str_hash, g_str_equal);
    const Documents *documents = inputs_documents(inputs);
    opened_files_add(files, documents->scenario);
    for (guint i = 0; i < documents->manifests->len; i++) {
        opened_files_add(files, ((const Manifest *)documents->manifests->pdata[i])->written);
    }
    for (size_t i = 0; i < inputs_policy_count(inputs); i++) {
        opened_files_add(files, inputs_policy(inputs, i)->manifests);
    }
    if (options->load) {
        add_load_option(files, inputs, options->load);
    }
    return files;
}
