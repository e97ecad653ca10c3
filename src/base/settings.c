/* Reading and showing the values of settings. */
#include "base/settings.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

const Settings default_settings = {
#define X(field, key, kind, initial, meaning) .field = (initial),
    SETTINGS(X)
#undef X
};

const Setting all_settings[] = {
#define X(field, key, kind, initial, meaning)                                                      \
    {key,                                                                                          \
     #field,                                                                                       \
     meaning,                                                                                      \
     SETTING_##kind,                                                                               \
     offsetof(Settings, field),                                                                    \
     offsetof(Settings, is_set.field)},
    SETTINGS(X)
#undef X
};

const size_t setting_count = COUNT_OF(all_settings);

const Setting *setting_find(const char *key) {
    for (size_t i = 0; i < setting_count; i++) {
        if (strcasecmp(all_settings[i].key, key) == 0) {
            return &all_settings[i];
        }
    }
    return nullptr;
}

const Setting *setting_named(Context *cx, const char *key) {
    const Setting *setting = setting_find(key);
    if (setting) {
        return setting;
    }
    const char *keys[COUNT_OF(all_settings)];
    for (size_t i = 0; i < setting_count; i++) {
        keys[i] = all_settings[i].key;
    }
    const char *meant = near_miss(cx, key, (StringList){keys, setting_count});
    raise_error(cx, "SQL_CONF_NOT_FOUND", "There is no setting `%s`. %s", key,
                meant ? string_format(cx, "Did you mean `%s`?", meant) : "SET -v lists them.");
}

[[noreturn]] static void refuse(Context *cx, const Setting *setting, const char *value,
                                const char *wanted) {
    raise_error(cx, "INVALID_CONF_VALUE", "The value '%s' of `%s` is invalid: it takes %s.", value,
                setting->key, wanted);
}

/* The factor of a unit such as "", "b", "k", "MB" or "GiB"; 0 for any other text. */
static int64_t unit_factor(const char *unit) {
    const char *prefixes = "kmgt";
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : nullptr;
    const char *rest = prefix ? unit + 1 : unit;
    bool known = !*rest || !strcasecmp(rest, "b") || (prefix && !strcasecmp(rest, "ib"));
    return !known ? 0 : prefix ? (int64_t)1 << (10 * (prefix - prefixes + 1)) : 1;
}

/* Under a limit that is used up already, not even the statement that raises it could run. */
static void check_memory_limit(Context *cx, const Setting *setting, const char *value,
                               int64_t bytes) {
    int64_t least_mebibytes = (int64_t)(memory_in_use(cx->memory) >> 20) + 2;
    if (bytes != 0 && bytes < least_mebibytes << 20) {
        refuse(cx, setting, value,
               string_format(cx, "0, or at least the %lldm that the session needs now",
                             (long long)least_mebibytes));
    }
}

static int64_t parse_integer(Context *cx, const Setting *setting, const char *value) {
    bool bytes = setting->kind == SETTING_Bytes;
    char *unit = nullptr;
    errno = 0;
    int64_t number = strtoll(value, &unit, 10);
    int64_t factor = bytes ? unit_factor(unit + strspn(unit, " ")) : !*unit;
    if (errno || unit == value || !factor || ckd_mul(&number, number, factor)) {
        refuse(cx, setting, value, bytes ? "a size such as 4096, 10m or 2GB" : "a whole number");
    }
    int least = setting->kind == SETTING_Positive;
    if (!bytes && (number < least || number > INT32_MAX)) {
        refuse(cx, setting, value, string_format(cx, "a number from %d to %d", least, INT32_MAX));
    }
    if (setting->offset == offsetof(Settings, memory_limit)) {
        check_memory_limit(cx, setting, value, number);
    }
    return number;
}

static const char *parse_choice(Context *cx, const Setting *setting, const char *value) {
    char *choices = string_copy_bytes(cx, setting->meaning, strcspn(setting->meaning, ":"));
    const char *wanted = string_format(cx, "only %s", choices);
    for (const char *choice = strsep(&choices, "|"); choice; choice = strsep(&choices, "|")) {
        if (strcasecmp(choice, value) == 0) {
            return choice;
        }
    }
    refuse(cx, setting, value, wanted);
}

static void parse(Context *cx, const Setting *setting, const char *value, void *field) {
    char *end = nullptr;
    if (setting->kind == SETTING_Bool) {
        if (strcasecmp(value, "true") != 0 && strcasecmp(value, "false") != 0) {
            refuse(cx, setting, value, "true or false");
        }
        *(bool *)field = strcasecmp(value, "true") == 0;
    } else if (setting->kind == SETTING_Float) {
        double number = strtod(value, &end);
        if (end == value || *end || !isfinite(number) || number < 0) {
            refuse(cx, setting, value, "a number of 0 or more");
        }
        *(double *)field = number;
    } else if (setting->kind == SETTING_Text) {
        *(const char **)field = string_copy(cx, value);
    } else if (setting->kind == SETTING_Choice) {
        *(const char **)field = parse_choice(cx, setting, value);
    } else {
        *(int64_t *)field = parse_integer(cx, setting, value);
    }
}

void setting_change(Context *cx, Settings *settings, const Setting *setting, const char *value) {
    const char *text = value ? value : setting_show(cx, &default_settings, setting);
    parse(cx, setting, text, (char *)settings + setting->offset);
    *(bool *)((char *)settings + setting->is_set_offset) = value != nullptr;
}

const char *setting_show(Context *cx, const Settings *settings, const Setting *setting) {
    const void *field = (const char *)settings + setting->offset;
    switch (setting->kind) {
    case SETTING_Bool:
        return *(const bool *)field ? "true" : "false";
    case SETTING_Float:
        return string_format(cx, "%g", *(const double *)field);
    case SETTING_Text:
    case SETTING_Choice:
        return *(const char *const *)field;
    default:
        return string_format(cx, "%lld", (long long)*(const int64_t *)field);
    }
}
