<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two Xeon Gold 6248 with sub-NUMA clustering.
  Kerncraft: CascadelakeSP_Gold-6248_SNC.yml in github.com/RRZE-HPC/kerncraft,
  examples/machine-files. Its likwid-bench figures are given here with write-allocate.
-->
<machine version="1" name="cascadelake-6248" cpu_model="Intel(R) Xeon(R) Gold 6248 CPU @ 2.50GHz"
         sockets="2" cores="40" numa_domains="4" memory_channels="6" clock="2.5e9">
  <ceiling name="flops_dp" cores="1" value="80e9" source="nominal 2.5 GHz x 32 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="160e9" source="nominal 2.5 GHz x 64 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="10e9" source="nominal 2.5 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="298.9e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="l2" cores="1" value="112.5e9" source="Kerncraft: likwid-bench triad"/>
  <ceiling name="l3" cores="1" value="47.44e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="1" value="24.27e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="2" value="40.74e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="3" value="46.76e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="4" value="50.85e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="5" value="54e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="memory" cores="6" value="58.37e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="memory" cores="8" value="60.91e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="memory" cores="10" value="61.43e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="memory" cores="20" value="125.2e9" source="Kerncraft: likwid-bench load"/>
  <level name="l1" size="32768" loads_per_cycle="2" source="Kerncraft"/>
  <level name="l2" size="1048576" width="64" source="Kerncraft"/>
  <level name="l3" size="14417920" shared_by="10" width="16" full_duplex="true" source="Kerncraft"/>
  <level name="memory" source="Kerncraft"/>
</machine>
