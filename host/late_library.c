#include "host/late_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool find_functions(const struct late_library *library)
{
    void *handle = dlopen(library->file, RTLD_LAZY);
    for (size_t i = 0; handle && i < library->function_count; i++) {
        void *found = dlsym(handle, library->functions[i].name);
        if (!found)
            return false;
        memcpy(library->functions[i].pointer, (const void *)&found, sizeof found);
    }
    return handle != NULL;
}

bool late_library_load(struct late_library *library, struct error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const bool is_loaded = library->is_loaded || find_functions(library);
    library->is_loaded = is_loaded;
    pthread_mutex_unlock(&lock);
    return is_loaded ||
           error_set(error, ERROR_RUNTIME, "cannot load %s: %s", library->title, dlerror());
}
