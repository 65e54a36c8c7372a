# "make rpm" defines nperf_version, and sets SLURM_RELEASE, and SITE_SLURM if that Slurm comes from
# no package. To leave a library out: make rpm RPM_FLAGS='--without likwid --without zydis'
%global slurm_release %{getenv:SLURM_RELEASE}
%global site_slurm %{getenv:SITE_SLURM}

%bcond_without likwid
%ifarch x86_64
%bcond_without zydis
%else
%bcond_with zydis
%endif

# The static HDF5 is in a package that not all of these distributions have.
%{!?hdf5_libs: %global hdf5_libs -lhdf5}
%global choices WITH_LIKWID=%{with likwid} WITH_ZYDIS=%{with zydis} HDF5_LIBS='%{hdf5_libs}'
%global __provides_exclude_from ^%{_prefix}/lib/slurm/

Name:           nperf
Version:        %{nperf_version}
Release:        1.slurm%{slurm_release}%{?dist}
Summary:        Slurm plugin and reports that say what limited a job
License:        GPL-3.0-or-later
Source0:        nperf-%{version}.tar.gz

BuildRequires:  gcc make pkgconfig
BuildRequires:  pkgconfig(glib-2.0) >= 2.70
BuildRequires:  pkgconfig(hdf5) pkgconfig(hwloc) pkgconfig(jansson) pkgconfig(libelf)
BuildRequires:  pkgconfig(libxml-2.0) pkgconfig(sqlite3) pkgconfig(zlib)
%if %{with likwid} && "%{getenv:LIKWID_PREFIX}" == ""
BuildRequires:  likwid-devel
%endif
%if %{with zydis}
BuildRequires:  zydis-devel
%endif
%if "%{site_slurm}" == ""
BuildRequires:  slurm-devel
Requires:       slurm >= %{slurm_release}, slurm < %{slurm_release}.999
%endif

%description
With "sbatch --nperf", a job's tasks are pinned and sampled on every node.
"nperf report" then says what limited the job and what to change, and
"nperf cluster" where the core-hours of all jobs went.

This package is built for Slurm %{slurm_release}. Installing it does not turn
the plugin on; see nperf-plugin(8).

%prep
%autosetup

%build
%set_build_flags
%make_build %{choices}

%install
%make_install prefix=%{_prefix} %{choices}
install -m 644 etc/nperf.conf.sample %{buildroot}%{_sysconfdir}/nperf/nperf.conf

%files
%license LICENSE
%dir %{_sysconfdir}/nperf
%dir %{_sysconfdir}/nperf/machines
%config(noreplace) %{_sysconfdir}/nperf/nperf.conf
%{_bindir}/nperf
# nperf finds its parts from the prefix, so these are not in lib64.
%dir %{_prefix}/lib/slurm
%{_prefix}/lib/slurm/nperf.so
%{_prefix}/libexec/nperf
%{_datadir}/nperf
%{_datadir}/bash-completion/completions/nperf
%doc %{_datadir}/doc/nperf
%{_mandir}/man?/nperf*
