/* The file is YAML. What we write of its documents, as in a patch, must read back as the same values. */
#include "sim/input/document/text_file.h"
#include "sim/input/document/yaml_text.h"
#include "sim/output/formats/yaml_out.h"
#include "test/fuzz/harness.h"

enum {
    MOST_NODES = 5000 /* aliases can expand to millions */
};

/* Numbers are written with 15 digits. */
static bool is_comparable(const Value *value, size_t *nodes)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", value_number(value));
    bool comparable = ++*nodes <= MOST_NODES && g_ascii_strtod(digits, NULL) == value_number(value);
    for (size_t i = 0; comparable && i < value_count(value); i++) {
        comparable = is_comparable(value_at(value, i), nodes);
    }
    return comparable;
}

static void check_written(const Value *value, char *(*write)(const Value *value))
{
    g_autofree char *text = write(value);
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) again = yaml_text_documents(text, "written", NULL, &error);
    g_assert_no_error(error);
    g_autofree char *text_again = write(value_at(again, 0));
    g_assert_cmpstr(text_again, ==, text);
    g_assert_cmpuint(value_hash(value_at(again, 0)), ==, value_hash(value));
}

bool fuzz_one(const FuzzInput *input)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = text_file_read(fuzz_save(input, "input.yaml"), 1, NULL, NULL, &error);
    g_autoptr(Value) documents = text ? yaml_text_documents(text, "input.yaml", NULL, &error) : NULL;
    size_t nodes = 0;
    for (size_t i = 0; i < value_count(documents) && is_comparable(value_at(documents, i), &nodes); i++) {
        check_written(value_at(documents, i), yaml_block);
        check_written(value_at(documents, i), yaml_line);
    }
    return fuzz_verdict(documents, error);
}
