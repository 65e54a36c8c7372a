/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/record_layout.h"

void layout_init(void)
{
    static bool done;
    if (done)
        return;
    done = true;
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5PLset_loading_state(0);
}

hid_t layout_file_access(void)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* Nobody has a record open for writing through HDF5, and parallel file systems lack locks. */
    H5Pset_file_locking(access, false, true);
    /* Each chunk is touched once. */
    H5Pset_cache(access, 0, 0, 0, 1);
    return access;
}

hid_t layout_string_type(size_t size)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    H5Tset_strpad(type, H5T_STR_NULLTERM);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

hid_t layout_cpu_type(void)
{
    const hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(Cpu));
    H5Tinsert(type, "cpu", offsetof(Cpu, cpu), H5T_NATIVE_INT);
    H5Tinsert(type, "core", offsetof(Cpu, core), H5T_NATIVE_INT);
    H5Tinsert(type, "l3", offsetof(Cpu, l3), H5T_NATIVE_INT);
    H5Tinsert(type, "numa", offsetof(Cpu, numa), H5T_NATIVE_INT);
    H5Tinsert(type, "socket", offsetof(Cpu, socket), H5T_NATIVE_INT);
    return type;
}

static void insert_string(hid_t compound, const char *name, size_t offset, size_t size)
{
    g_auto(Handle) string = layout_string_type(size);
    H5Tinsert(compound, name, offset, string);
}

#define INSERT_FIELD(type, field)                                                                  \
    insert_string(type, #field, offsetof(StoredColumn, field), G_SIZEOF_MEMBER(StoredColumn, field))

hid_t layout_column_type(size_t label_size)
{
    const hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(StoredColumn) + label_size);
    INSERT_FIELD(type, metric);
    INSERT_FIELD(type, unit);
    INSERT_FIELD(type, source);
    INSERT_FIELD(type, scope);
    H5Tinsert(type, "index", offsetof(StoredColumn, index), H5T_NATIVE_INT);
    insert_string(type, "label", offsetof(StoredColumn, label), label_size);
    return type;
}
