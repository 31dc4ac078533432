/* The objects of a Kubernetes export, one at a time.
 *
 * A large cluster's export has gigabytes, and most of it says nothing about placement. So the
 * sieve copies only the fields that it is given, checks their types on the way, and hands that much
 * of each object to Jansson. A null counts as absent. */
#pragma once

#include <jansson.h>

#include "base/error.h"

#define EXPORT_COMMAND "`kubectl get nodes,pods,pv,pdb -A -o json`"

struct sieve_field {
    const char *key; /* "*" for any other; NULL ends a list of fields */
    enum sieve_type {
        SIEVE_STRING,
        SIEVE_BOOLEAN,
        SIEVE_AMOUNT,  /* a string or a number */
        SIEVE_PRESENT, /* anything, which is kept as `true` */
        SIEVE_OBJECT,
    } type;
    bool is_array;                    /* of that type */
    const struct sieve_field *fields; /* of an object */
};

struct sieve_place {
    const char *path;
    size_t line, column;
};

struct sieve_item {
    json_t *object;   /* its fields may be shared with other items */
    const char *text; /* the same, as JSON */
    struct sieve_place place;
    const char *list_kind; /* of the list around it, if that has said so yet; or "" */
    bool is_list;          /* its own items have been visited */
    const char *misfit;    /* an error about its first field of a wrong type, or NULL */
};

typedef bool sieve_visitor(const struct sieve_item *item, void *context, struct error *error);

/* The file is a run of objects and arrays of them. An object with `items` is a list. The fields,
 * and those of the objects among them, are named without "*". */
bool sieve_file(const char *path, const struct sieve_field *fields, sieve_visitor *visit,
                void *context, struct error *error);
