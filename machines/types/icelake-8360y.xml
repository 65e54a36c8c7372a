<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two Xeon Platinum 8360Y at a fixed 2.4 GHz, with sub-NUMA clustering.
  Afzal, Hager and Wellein: LIKWID measurements of SPEChpc 2021 in
  github.com/RRZE-HPC/PMBS23-AD. Each memory figure is the most that any of the codes drew on
  that many cores.
-->
<machine version="1" name="icelake-8360y" cpu_model="Intel(R) Xeon(R) Platinum 8360Y CPU @ 2.40GHz"
         sockets="2" cores="72" numa_domains="4" memory_channels="8" clock="2.4e9">
  <ceiling name="flops_dp" cores="1" value="76.8e9" source="nominal 2.4 GHz x 32 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="153.6e9" source="nominal 2.4 GHz x 64 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="9.6e9" source="nominal 2.4 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="281.6e9" source="estimate: 117 B/cycle, as on a Skylake 6148 (Kerncraft)"/>
  <ceiling name="l2" cores="1" value="110.9e9" source="estimate: 46 B/cycle, as on a Skylake 6148 (Kerncraft)"/>
  <ceiling name="l3" cores="1" value="48.12e9" source="estimate: 20 B/cycle, as on a Skylake 6148 (Kerncraft)"/>
  <ceiling name="memory" cores="1" value="19.48e9" source="Afzal et al.: counted in pot3d"/>
  <ceiling name="memory" cores="2" value="36.25e9" source="Afzal et al.: counted in pot3d"/>
  <ceiling name="memory" cores="4" value="58.73e9" source="Afzal et al.: counted in pot3d"/>
  <ceiling name="memory" cores="9" value="73.94e9" source="Afzal et al.: counted in cloverleaf"/>
  <ceiling name="memory" cores="18" value="77.29e9" source="Afzal et al.: counted in cloverleaf"/>
  <ceiling name="memory" cores="36" value="152.9e9" source="Afzal et al.: counted in cloverleaf"/>
  <ceiling name="memory" cores="72" value="304.6e9" source="Afzal et al.: counted in cloverleaf"/>
  <level name="l1" size="49152" loads_per_cycle="2"
         source="links as on a Skylake 6148 (Kerncraft)"/>
  <level name="l2" size="1310720" width="64"
         source="links as on a Skylake 6148 (Kerncraft)"/>
  <level name="l3" size="28311552" shared_by="18" width="16" full_duplex="true"
         source="links as on a Skylake 6148 (Kerncraft)"/>
  <level name="memory"
         source="links as on a Skylake 6148 (Kerncraft)"/>
</machine>
