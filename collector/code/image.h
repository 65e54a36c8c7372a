/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The code of the step's processes: files, and memory that was filled at run time. A place in an
 * image is an offset in its file. Everything in an image is the job's, and untrusted. */
#pragma once

#include "collector/code/classes.h"
#include "collector/code/functions.h"
#include "collector/code/pace.h"

typedef struct images Images;
typedef struct image Image;

/* Part of an image in a process's memory. */
typedef struct {
    Span addresses;
    uint64_t bias; /* an address is a place plus this */
    Image *image;
} Mapping;

typedef struct {
    CodeClass class;
    Function *function;
} Site;

/* Both arguments must outlive the images. */
Images *images_new(const Classes *classes, Functions *functions);
void images_free(Images *images);

/* Closes the files that have been read, so that the job can unmount them. */
void images_close_files(Images *images);

/* Reads nothing yet. Images are counted by references, and processes share those of files. */
Mapping images_map(Images *images, const MapEvent *event);
Image *image_ref(Image *image);
void image_unref(Image *image);

Site mapping_site(const Mapping *mapping, pid_t pid, uint64_t address);

/* Of the innermost loop around the address, or NULL. It lasts until the next call. */
Pace *mapping_pace(const Mapping *mapping, pid_t pid, uint64_t address);
