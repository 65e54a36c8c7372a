<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two Xeon Platinum 8470 with 1 TB of memory, in eight NUMA domains.
  NHR@FAU: the cluster Fritz in github.com/ClusterCockpit/cc-examples, which does not name the
  kernel. Its nodes with 2 TB reach 515 GB/s.
  Laukemann et al. (arXiv 2409.08108) find that transfers do not overlap on this CPU.
-->
<machine version="1" name="sapphirerapids-8470" cpu_model="Intel(R) Xeon(R) Platinum 8470"
         sockets="2" cores="104" numa_domains="8" memory_channels="8" clock="2e9">
  <ceiling name="flops_dp" cores="1" value="64e9" source="nominal 2 GHz x 32 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="128e9" source="nominal 2 GHz x 64 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="8e9" source="nominal 2 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="234.7e9" source="estimate: 117 B/cycle, as on a Skylake 6148 (Kerncraft)"/>
  <ceiling name="l2" cores="1" value="92.43e9" source="estimate: 46 B/cycle, as on a Skylake 6148 (Kerncraft)"/>
  <ceiling name="l3" cores="1" value="40.1e9" source="estimate: 20 B/cycle, as on a Skylake 6148 (Kerncraft)"/>
  <ceiling name="memory" cores="1" value="19.48e9" source="estimate: as on an Ice Lake 8360Y (Afzal et al.)"/>
  <ceiling name="memory" cores="104" value="549e9" source="NHR@FAU"/>
  <level name="l1" size="49152" loads_per_cycle="2"
         source="Laukemann et al.; widths as on a Skylake 6148 (Kerncraft)"/>
  <level name="l2" size="2097152" width="64"
         source="Laukemann et al.; widths as on a Skylake 6148 (Kerncraft)"/>
  <level name="l3" size="27525120" shared_by="13" width="16" full_duplex="true"
         source="Laukemann et al.; widths as on a Skylake 6148 (Kerncraft)"/>
  <level name="memory"
         source="Laukemann et al.; widths as on a Skylake 6148 (Kerncraft)"/>
</machine>
