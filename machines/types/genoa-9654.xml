<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two EPYC 9654, taken to be set to four NUMA domains a socket.
  Microsoft: the performance page of Azure HBv4, which has the Genoa-X with the same memory
  channels. With write-allocate added, its triad would pass their 922 GB/s, so it is taken as
  the whole traffic.
  Laukemann et al. (arXiv 2409.08108) find that transfers overlap on this CPU.
-->
<machine version="1" name="genoa-9654" cpu_model="AMD EPYC 9654 96-Core Processor"
         sockets="2" cores="192" numa_domains="8" memory_channels="12" clock="2.4e9">
  <ceiling name="flops_dp" cores="1" value="38.4e9" source="nominal 2.4 GHz x 16 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="76.8e9" source="nominal 2.4 GHz x 32 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="9.6e9" source="nominal 2.4 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="149.2e9" source="estimate: 62 B/cycle, as on a Rome 7452 (Kerncraft)"/>
  <ceiling name="l2" cores="1" value="128.5e9" source="estimate: 54 B/cycle, as on a Rome 7452 (Kerncraft)"/>
  <ceiling name="l3" cores="1" value="106.3e9" source="estimate: 44 B/cycle, as on a Rome 7452 (Kerncraft)"/>
  <ceiling name="memory" cores="192" value="780e9" source="estimate: triad on Genoa-X (Microsoft)"/>
  <level name="l1" size="32768" loads_per_cycle="3" overlaps="true"
         source="Laukemann et al.; widths as on a Rome 7452 (Kerncraft)"/>
  <level name="l2" size="1048576" width="32" full_duplex="true" overlaps="true"
         source="Laukemann et al.; widths as on a Rome 7452 (Kerncraft)"/>
  <level name="l3" size="33554432" shared_by="8" width="24" overlaps="true"
         source="Laukemann et al.; widths as on a Rome 7452 (Kerncraft)"/>
  <level name="memory"
         source="Laukemann et al.; widths as on a Rome 7452 (Kerncraft)"/>
</machine>
