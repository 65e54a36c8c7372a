/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The files in which the kernel counts a node's traffic and energy. Each function gives running
 * totals, or NAN where the text has none. */
#pragma once

enum {
    MAX_TOTALS = 3 /* in one file */
};

typedef void (*ParseTotals)(const char *text, double totals[MAX_TOTALS]);

/* A file with one number. */
void parse_counter(const char *text, double totals[MAX_TOTALS]);

/* The same, where a counter of 32 bits stops at its greatest value. */
void parse_infiniband_counter(const char *text, double totals[MAX_TOTALS]);

/* A Lustre client's llite stats: bytes read, bytes written, metadata operations. */
void parse_lustre_stats(const char *text, double totals[MAX_TOTALS]);

/* /proc/self/mountstats: bytes read from and written to NFS servers. The text of
 * /proc/self/mountinfo tells which mounts are of one file system. */
void parse_nfs_bytes(const char *text, const char *mountinfo, double totals[MAX_TOTALS]);

/* /proc/net/rpc/nfs: calls that move no file data. */
void parse_nfs_metadata(const char *text, double totals[MAX_TOTALS]);
