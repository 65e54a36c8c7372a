/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/image.h"

#include "collector/code/atlas.h"
#include "collector/code/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    MOST_FILES = 8192,
    /* Code without a file may be rewritten, and the kernel does not report that. */
    RUN_TIME_CODE_LIFE = 10 * G_USEC_PER_SEC,
};

struct images {
    const Classes *classes;
    Functions *functions;
    GHashTable *files; /* by identity */
    GPtrArray *opened;
};

struct image {
    Images *images;
    char *path;
    uint64_t inode;
    bool tried; /* to open the file, since images_close_files() */
    int fd;

    /* From the first sample on. */
    char *name;
    Site unnamed;
    Symbols *symbols;
    GHashTable *sites; /* by Symbol */
    Atlas *atlas;
    gint64 atlas_made;
};

static void image_clear(void *data)
{
    Image *image = data;
    g_free(image->path);
    g_free(image->name);
    symbols_free(image->symbols);
    g_clear_pointer(&image->sites, g_hash_table_unref);
    atlas_free(image->atlas);
}

Image *image_ref(Image *image)
{
    return g_rc_box_acquire(image);
}

void image_unref(Image *image)
{
    g_rc_box_release_full(image, image_clear);
}

static void close_file(void *data)
{
    Image *image = data;
    if (image->fd >= 0)
        close(image->fd);
    image->tried = false;
    image_unref(image);
}

Images *images_new(const Classes *classes, Functions *functions)
{
    Images *images = g_new(Images, 1);
    *images = (Images){
        classes, functions,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)image_unref),
        g_ptr_array_new_with_free_func(close_file)};
    return images;
}

void images_free(Images *images)
{
    g_ptr_array_unref(images->opened);
    g_hash_table_unref(images->files);
    g_free(images);
}

void images_close_files(Images *images)
{
    g_ptr_array_set_size(images->opened, 0);
}

static Image *image_new(Images *images, const MapEvent *event)
{
    Image *image = g_rc_box_new0(Image);
    *image = (Image){.images = images, .path = g_strdup(event->path), .inode = event->inode};
    return image;
}

Mapping images_map(Images *images, const MapEvent *event)
{
    const Span addresses = {event->start, event->start + event->size};
    if (event->inode == 0)
        return (Mapping){addresses, event->start, image_new(images, event)};
    g_autofree char *identity =
        g_strdup_printf("%" PRIx64 " %" PRIx64 " %s", event->inode, event->generation, event->path);
    Image *image = g_hash_table_lookup(images->files, identity);
    if (!image) {
        if (g_hash_table_size(images->files) == MOST_FILES)
            g_hash_table_remove_all(images->files);
        image = image_new(images, event);
        g_hash_table_insert(images->files, g_steal_pointer(&identity), image);
    }
    return (Mapping){addresses, event->start - event->offset, image_ref(image)};
}

/* The path may name something else by now, even a device or a pipe. */
static int open_if_same(const char *path, uint64_t inode)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_ino != inode)
        return -1;
    return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/* A process in a container has a root of its own, and a deleted program is still its exe. */
static int open_file(Image *image, pid_t pid)
{
    if (image->tried)
        return image->fd;
    g_autofree char *contained = g_strdup_printf("/proc/%d/root%s", pid, image->path);
    g_autofree char *program = g_strdup_printf("/proc/%d/exe", pid);
    const char *const paths[] = {contained, image->path, program};
    image->fd = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(paths) && image->inode && image->fd < 0; i++)
        image->fd = open_if_same(paths[i], image->inode);
    image->tried = true;
    g_ptr_array_add(image->images->opened, image_ref(image));
    return image->fd;
}

static void prepare(Image *image, pid_t pid)
{
    const Images *images = image->images;
    const bool has_name = image->inode || strcmp(image->path, "[vdso]") == 0;
    image->name = has_name ? g_path_get_basename(image->path) : g_strdup("[run-time code]");
    image->unnamed = (Site){classes_of_file(images->classes, image->name),
                            functions_find(images->functions, NULL, image->name)};
    image->symbols = symbols_read(open_file(image, pid));
    image->sites = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

Site mapping_site(const Mapping *mapping, pid_t pid, uint64_t address)
{
    Image *image = mapping->image;
    if (!image->name)
        prepare(image, pid);
    const Symbol *symbol = symbols_find(image->symbols, address - mapping->bias);
    if (!symbol)
        return image->unnamed;
    Site *site = g_hash_table_lookup(image->sites, symbol);
    if (!site) {
        g_autofree char *name = function_readable_name(symbol->name);
        site = g_new(Site, 1);
        *site = (Site){classes_of_function(image->images->classes, name, image->unnamed.class),
                       functions_find(image->images->functions, name, image->name)};
        g_hash_table_insert(image->sites, (Symbol *)symbol, site);
    }
    return *site;
}

/* The places around this one that a loop through it, and the loop around that, can span. */
static Span surroundings(const Mapping *mapping, uint64_t place)
{
    const Image *image = mapping->image;
    const Symbol *symbol = image->symbols ? symbols_find(image->symbols, place) : NULL;
    Span span = {mapping->addresses.start - mapping->bias, mapping->addresses.end - mapping->bias};
    if (symbol)
        span = (Span){MAX(span.start, symbol->span.start), MIN(span.end, symbol->span.end)};
    return (Span){place - MIN(place - span.start, LOOP_MAX_BYTES),
                  place + MIN(span.end - place, LOOP_MAX_BYTES)};
}

/* The file comes first, since Yama may forbid reading the memory of a process. */
static size_t read_code(const Mapping *mapping, pid_t pid, Span span, uint8_t *bytes)
{
    const int fd = open_file(mapping->image, pid);
    const struct iovec ours = {bytes, span.end - span.start};
    const struct iovec theirs = {(void *)(uintptr_t)(span.start + mapping->bias), ours.iov_len};
    const ssize_t length = fd >= 0 ? pread(fd, bytes, ours.iov_len, (off_t)span.start)
                                   : process_vm_readv(pid, &ours, 1, &theirs, 1, 0);
    return MAX(length, 0);
}

Pace *mapping_pace(const Mapping *mapping, pid_t pid, uint64_t address)
{
    Image *image = mapping->image;
    if (!image->atlas ||
        (!image->inode && g_get_monotonic_time() - image->atlas_made > RUN_TIME_CODE_LIFE)) {
        atlas_free(image->atlas);
        image->atlas = atlas_new();
        image->atlas_made = g_get_monotonic_time();
    }
    const uint64_t place = address - mapping->bias;
    Pace *pace;
    if (atlas_recall(image->atlas, place, &pace))
        return pace;
    const Span span = surroundings(mapping, place);
    g_autofree uint8_t *bytes = g_malloc(span.end - span.start);
    const Code code = {bytes, {span.start, span.start + read_code(mapping, pid, span, bytes)}};
    return span_holds(code.span, place) ? atlas_explore(image->atlas, &code, place) : NULL;
}
