<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two Xeon Platinum 8176, without sub-NUMA clustering.
  Deakin et al.: BabelStream results in github.com/UoB-HPC/performance-portability,
  benchmarking/2020. With write-allocate added, their triad would pass the 256 GB/s of the
  memory channels, so it is taken as the whole traffic.
-->
<machine version="1" name="skylake-8176" cpu_model="Intel(R) Xeon(R) Platinum 8176 CPU @ 2.10GHz"
         sockets="2" cores="56" numa_domains="2" memory_channels="6" clock="2.1e9">
  <ceiling name="flops_dp" cores="1" value="67.2e9" source="nominal 2.1 GHz x 32 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="134.4e9" source="nominal 2.1 GHz x 64 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="8.4e9" source="nominal 2.1 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="246.4e9" source="estimate: 117 B/cycle, as on a Skylake 6148 (Kerncraft)"/>
  <ceiling name="l2" cores="1" value="97.06e9" source="estimate: 46 B/cycle, as on a Skylake 6148 (Kerncraft)"/>
  <ceiling name="l3" cores="1" value="42.1e9" source="estimate: 20 B/cycle, as on a Skylake 6148 (Kerncraft)"/>
  <ceiling name="memory" cores="1" value="24.85e9" source="estimate: as on a Skylake 6148 (Kerncraft)"/>
  <ceiling name="memory" cores="56" value="207e9" source="Deakin et al.: triad"/>
  <level name="l1" size="32768" loads_per_cycle="2"
         source="as on a Skylake 6148 (Kerncraft)"/>
  <level name="l2" size="1048576" width="64"
         source="as on a Skylake 6148 (Kerncraft)"/>
  <level name="l3" size="40370176" shared_by="28" width="16" full_duplex="true"
         source="as on a Skylake 6148 (Kerncraft)"/>
  <level name="memory"
         source="as on a Skylake 6148 (Kerncraft)"/>
</machine>
