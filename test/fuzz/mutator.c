/* Mutations that mostly leave YAML, JSON, Lua and CSV well formed, so that they reach past the parser: a
 * number goes to an extreme, a word becomes another, and an item is dropped, doubled or taken from another
 * input. */
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

// clang-format off
static const char *const NUMBERS[] = {
    "0", "0", "1", "1", "2", "3", "7", "30", "100", "101", "1000", "3600", "86400", "200000", "34560000", "-1",
    "0.5", "0.001", "0.0001", "1e-9", "1e-300", "5e-324", "1000000000", "2147483647", "2147483648", "4294967296",
    "9007199254740992", "9223372036854775", "9223372036854775807", "1e15", "1e18", "1e30", "1e300", "1.7e308"};
static const char *const VALUES[] = {"null", "nil", "{}", "[]", "\"\"", "true", "false", "0", "\"*\"", "[null]",
                                     "[{}]", "{{}}", "\"a'b\"", "\"%s\"", "\"é\"", "NaN"};
// clang-format on

typedef struct {
    size_t start, length;
} Span;

static size_t below(GRand *random, size_t count)
{
    return count > 0 ? g_rand_int(random) % count : 0;
}

/* A run of the characters of `set` around the first of `first` from a random place on. */
static Span pick_run(GRand *random, const GString *text, const char *first, const char *set)
{
    size_t start = below(random, text->len);
    start += strcspn(text->str + start, first);
    while (start > 0 && text->str[start - 1] && strchr(set, text->str[start - 1])) {
        start--;
    }
    return (Span){start, strspn(text->str + start, set)};
}

static Span pick_word(GRand *random, const GString *text)
{
    return pick_run(random, text, G_CSET_a_2_z G_CSET_A_2_Z, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");
}

/* From after one of `marks` to the next comma, line end or closing bracket on that level. */
static Span pick_item(GRand *random, const GString *text, const char *marks)
{
    size_t start = below(random, text->len);
    start += strcspn(text->str + start, marks);
    start = MIN(start + 1, text->len);
    size_t end = start;
    for (int depth = 0; text->str[end] && (depth > 0 || !strchr(",\n]}", text->str[end])); end++) {
        depth += (strchr("[{", text->str[end]) != NULL) - (strchr("]}", text->str[end]) != NULL);
    }
    return (Span){start, end - start};
}

/* With the comma or line end after it. */
static Span pick_entry(GRand *random, const GString *text)
{
    Span span = pick_item(random, text, ",\n[{");
    span.length += strspn(text->str + span.start + span.length, ",\n");
    return span;
}

static void replace(GString *text, Span span, const char *with, size_t length)
{
    g_autofree char *copy = g_strndup(with, length);
    g_string_erase(text, (gssize)span.start, (gssize)span.length);
    g_string_insert(text, (gssize)span.start, copy);
}

static size_t hand_back(const GString *text, uint8_t *data, size_t most)
{
    memcpy(data, text->str, MIN(text->len, most));
    return MIN(text->len, most);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    const size_t percent = below(random, 100);
    if (percent < 45) {
        const char *number = NUMBERS[below(random, G_N_ELEMENTS(NUMBERS))];
        replace(text, pick_run(random, text, G_CSET_DIGITS, G_CSET_DIGITS "."), number, strlen(number));
    } else if (percent < 53) {
        const char *value = VALUES[below(random, G_N_ELEMENTS(VALUES))];
        Span span = pick_item(random, text, ":=");
        const size_t spaces = strspn(text->str + span.start, " ");
        replace(text, (Span){span.start + spaces, span.length - spaces}, value, strlen(value));
    } else if (percent < 60) {
        const Span word = pick_word(random, text);
        replace(text, pick_word(random, text), text->str + word.start, word.length);
    } else if (percent < 70) {
        replace(text, pick_entry(random, text), "", 0);
    } else if (percent < 74) {
        const Span entry = pick_entry(random, text);
        replace(text, (Span){entry.start, 0}, text->str + entry.start, entry.length);
    } else {
        return LLVMFuzzerMutate(data, size, most);
    }
    return hand_back(text, data, most);
}

/* A whole YAML document of the other input is added, or else one entry of it: where the same key precedes it
 * there, if it can. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other_data,
                                 size_t other_size, uint8_t *out, size_t most, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    g_autoptr(GString) other = g_string_new_len((const char *)other_data, (gssize)other_size);
    g_auto(GStrv) documents = g_strsplit(other->str, "\n---\n", -1);
    if (g_strv_length(documents) > 1 && g_rand_boolean(random)) {
        g_string_append_printf(text, "\n---\n%s", documents[below(random, g_strv_length(documents))]);
        return hand_back(text, out, most);
    }
    const Span entry = pick_entry(random, other);
    const size_t context = MIN(entry.start, 8);
    g_autofree char *before = g_strndup(other->str + entry.start - context, context);
    const char *same = strstr(text->str, before);
    const size_t at = same ? (size_t)(same - text->str) + strlen(before) : pick_entry(random, text).start;
    replace(text, (Span){at, 0}, other->str + entry.start, entry.length);
    return hand_back(text, out, most);
}
