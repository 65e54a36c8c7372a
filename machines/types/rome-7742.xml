<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two EPYC 7742, taken to be set to four NUMA domains a socket.
  Deakin et al.: BabelStream results in github.com/UoB-HPC/performance-portability,
  benchmarking/2020.
-->
<machine version="1" name="rome-7742" cpu_model="AMD EPYC 7742 64-Core Processor"
         sockets="2" cores="128" numa_domains="8" memory_channels="8" clock="2.25e9">
  <ceiling name="flops_dp" cores="1" value="36e9" source="nominal 2.25 GHz x 16 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="72e9" source="nominal 2.25 GHz x 32 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="9e9" source="nominal 2.25 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="139.9e9" source="estimate: 62 B/cycle, as on a Rome 7452 (Kerncraft)"/>
  <ceiling name="l2" cores="1" value="120.4e9" source="estimate: 54 B/cycle, as on a Rome 7452 (Kerncraft)"/>
  <ceiling name="l3" cores="1" value="99.63e9" source="estimate: 44 B/cycle, as on a Rome 7452 (Kerncraft)"/>
  <ceiling name="memory" cores="1" value="31.65e9" source="estimate: as on a Rome 7452 (Kerncraft)"/>
  <ceiling name="memory" cores="128" value="307.1e9" source="Deakin et al.: triad 230.3 GB/s, x 4/3 for write-allocate"/>
  <level name="l1" size="32768" loads_per_cycle="2" overlaps="true" source="as on a Rome 7452 (Kerncraft)"/>
  <level name="l2" size="524288" width="32" full_duplex="true" overlaps="true" source="as on a Rome 7452 (Kerncraft)"/>
  <level name="l3" size="16777216" shared_by="4" width="24" overlaps="true" source="as on a Rome 7452 (Kerncraft)"/>
  <level name="memory" load_penalty="0.585" store_penalty="2.57" source="as on a Rome 7452 (Kerncraft)"/>
</machine>
