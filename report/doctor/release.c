/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Slurm loads only a plugin that was built for its own release, such as 22.05. */
#include "common/descriptor.h"
#include "report/doctor/checkup.h"
#include "report/doctor/program.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* Slurm's version numbers have a byte each for the major, minor and micro part. */
static char *release_in_symbol(Elf *elf, const GElf_Sym *symbol)
{
    Elf_Scn *section = elf_getscn(elf, symbol->st_shndx);
    const Elf_Data *data = elf_getdata(section, NULL);
    GElf_Shdr header;
    guint32 version;
    if (!data || !data->d_buf || data->d_size < sizeof version || !gelf_getshdr(section, &header) ||
        symbol->st_value - header.sh_addr > data->d_size - sizeof version)
        return NULL;
    memcpy(&version, (const char *)data->d_buf + symbol->st_value - header.sh_addr, sizeof version);
    return g_strdup_printf("%u.%02u", version >> 16 & 0xff, version >> 8 & 0xff);
}

/* The file is read and not loaded: it needs Slurm's symbols, and may be anything. */
static char *plugin_release(const char *path)
{
    elf_version(EV_CURRENT);
    g_auto(Descriptor) file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    g_autoptr(Elf) elf = elf_begin(file, ELF_C_READ, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
            if (g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), "plugin_version") == 0)
                return release_in_symbol(elf, &symbol);
        }
    }
    return NULL;
}

/* From "slurm-wlm 22.05.8". An older sbatch answers only where Slurm is configured. */
static char *program_release(const char *program)
{
    g_autofree char *answer = program ? program_ask(program, "-V", NULL, NULL) : NULL;
    g_autoptr(GRegex) pattern = g_regex_new("\\d+\\.\\d+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return answer && g_regex_match(pattern, answer, 0, &match) ? g_match_info_fetch(match, 0)
                                                               : NULL;
}

void check_release(Checkup *checkup)
{
    if (!checkup->slurm)
        return;
    g_autofree char *own = installed_path(INSTALLED_PLUGIN);
    const char *plugin = checkup->settings ? checkup->settings->plugin : own;
    g_autofree char *built_for = plugin_release(plugin);
    if (!built_for) {
        checkup_say(checkup, OUTCOME_FAULT, "%s cannot be read as a plugin of Slurm's.", plugin);
        checkup_advise(checkup, "Install nperf again.");
        return;
    }
    const char *const programs[] = {checkup->slurm->slurmd, checkup->slurm->sbatch};
    bool compared = false;
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *release = program_release(programs[i]);
        compared |= release != NULL;
        if (release && strcmp(release, built_for) != 0) {
            checkup_say(checkup, OUTCOME_FAULT, "The plugin is for Slurm %s, but %s is of %s.",
                        built_for, programs[i], release);
            checkup_advise(checkup, "Build nperf with the headers of Slurm %s, and install it.",
                           release);
            return;
        }
    }
    checkup_say(checkup, compared ? OUTCOME_OK : OUTCOME_NOTE, "The plugin is for Slurm %s, %s.",
                built_for, compared ? "as installed" : "and Slurm does not tell its own release");
}
