#include "sim/input/manifests/addresses.h"

#include <stdbool.h>
#include <string.h>

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789.-"

static const struct {
    const char *scheme, *store;
} STORES[] = {
    {"postgres", "postgres"},   {"postgresql", "postgres"},   {"mysql", "mysql"},
    {"mariadb", "mariadb"},     {"mongodb", "mongodb"},       {"redis", "redis"},
    {"rediss", "redis"},        {"valkey", "valkey"},         {"memcache", "memcached"},
    {"memcached", "memcached"}, {"sqlserver", "sqlserver"},   {"mssql", "sqlserver"},
    {"cassandra", "cassandra"}, {"clickhouse", "clickhouse"},
};

static bool matches(const char *pattern, const char *key)
{
    return g_regex_match_simple(pattern, key, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* A scheme may have a prefix and a driver: jdbc:postgresql, mongodb+srv. */
static const char *store_of(const char *word, size_t length)
{
    g_autofree char *scheme = g_strndup(word, length);
    const char *colon = strrchr(scheme, ':');
    scheme[strcspn(scheme, "+")] = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(STORES); i++) {
        if (g_str_equal(colon ? colon + 1 : scheme, STORES[i].scheme)) {
            return STORES[i].store;
        }
    }
    return NULL;
}

static void add_word(GArray *addresses, const char *key, const char *word)
{
    const char *slashes = strstr(word, "://");
    const char *host = slashes ? slashes + strlen("://") : word;
    host += slashes && *host == '/'; /* gRPC's dns:///host */
    const char *at = g_strrstr_len(host, (gssize)strcspn(host, "/?"), "@");
    host = at ? at + 1 : host;
    const size_t length = strspn(host, HOST_CHARACTERS);
    const char *rest = host + length;
    const size_t digits = *rest == ':' ? strspn(rest + 1, "0123456789") : 0;
    const bool has_port = digits > 0 && strchr("/?", rest[1 + digits]);
    const bool ends = has_port || strchr(slashes ? ":/?" : "/", *rest);
    if (length == 0 || !ends || (*word == '/' && slashes) ||
        matches("origin|cors|no_?proxy|allowed|redirect|callback|image", key)) {
        return;
    }
    if (slashes || has_port ||
        (!at &&
         (memchr(host, '.', length) ||
          matches("(host|hostname|addr|address|url|uri|endpoint|server|service|svc|upstream|backend)s?$",
                  key)))) {
        const Address address = {g_strndup(host, length),
                                 slashes ? store_of(word, (size_t)(slashes - word)) : NULL};
        g_array_append_val(addresses, address);
    }
}

static void address_clear(void *address)
{
    g_free(((Address *)address)->host);
}

GArray *addresses_in(const char *key, const char *text)
{
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(Address));
    g_array_set_clear_func(addresses, address_clear);
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, " \t\r\n,;=\"'[]", -1);
    size_t offset = 0;
    for (char **word = words; *word; word++) {
        offset += strlen(*word);
        const bool ends_in_colon = g_str_has_suffix(*word, ":");
        const bool is_key = lower[offset++] == '=' || **word == '-' || ends_in_colon;
        if (ends_in_colon) {
            (*word)[strlen(*word) - 1] = '\0';
        }
        if (!is_key || strstr(*word, "://")) {
            add_word(addresses, key, *word);
        }
        key = is_key ? *word : key;
    }
    return addresses;
}
