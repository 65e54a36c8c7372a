<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two EPYC 7763, taken to be set to four NUMA domains a socket.
  Microsoft: the performance page of Azure HBv3, which has the Milan-X with the same memory
  channels. With write-allocate added, its triad would pass their 410 GB/s, so it is taken as
  the whole traffic.
-->
<machine version="1" name="milan-7763" cpu_model="AMD EPYC 7763 64-Core Processor"
         sockets="2" cores="128" numa_domains="8" memory_channels="8" clock="2.45e9">
  <ceiling name="flops_dp" cores="1" value="39.2e9" source="nominal 2.45 GHz x 16 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="78.4e9" source="nominal 2.45 GHz x 32 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="9.8e9" source="nominal 2.45 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="152.3e9" source="estimate: 62 B/cycle, as on a Rome 7452 (Kerncraft)"/>
  <ceiling name="l2" cores="1" value="131.1e9" source="estimate: 54 B/cycle, as on a Rome 7452 (Kerncraft)"/>
  <ceiling name="l3" cores="1" value="108.5e9" source="estimate: 44 B/cycle, as on a Rome 7452 (Kerncraft)"/>
  <ceiling name="memory" cores="128" value="350e9" source="estimate: triad on Milan-X (Microsoft)"/>
  <level name="l1" size="32768" loads_per_cycle="3" overlaps="true"
         source="links as on a Rome 7452 (Kerncraft)"/>
  <level name="l2" size="524288" width="32" full_duplex="true" overlaps="true"
         source="links as on a Rome 7452 (Kerncraft)"/>
  <level name="l3" size="33554432" shared_by="8" width="24" overlaps="true"
         source="links as on a Rome 7452 (Kerncraft)"/>
  <level name="memory"
         source="links as on a Rome 7452 (Kerncraft)"/>
</machine>
