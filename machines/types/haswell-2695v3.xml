<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two Xeon E5-2695 v3 in cluster-on-die mode.
  Kerncraft: HaswellEP_E5-2695v3_CoD.yml in github.com/RRZE-HPC/kerncraft,
  examples/machine-files. Its likwid-bench figures are given here with write-allocate.
-->
<machine version="1" name="haswell-2695v3" cpu_model="Intel(R) Xeon(R) CPU E5-2695 v3 @ 2.30GHz"
         sockets="2" cores="28" numa_domains="4" memory_channels="4" clock="2.3e9">
  <ceiling name="flops_dp" cores="1" value="36.8e9" source="nominal 2.3 GHz x 16 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="73.6e9" source="nominal 2.3 GHz x 32 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="9.2e9" source="nominal 2.3 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="142.3e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="l2" cores="1" value="61.05e9" source="Kerncraft: likwid-bench triad"/>
  <ceiling name="l3" cores="1" value="34.35e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="1" value="16.16e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="2" value="24.17e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="3" value="29.13e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="memory" cores="4" value="31.66e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="memory" cores="5" value="32.19e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="memory" cores="7" value="32.36e9" source="Kerncraft: likwid-bench load"/>
  <level name="l1" size="32768" loads_per_cycle="2" source="Kerncraft"/>
  <level name="l2" size="262144" width="64" source="Kerncraft"/>
  <level name="l3" size="18350080" shared_by="7" width="32" source="Kerncraft"/>
  <level name="memory" source="Kerncraft"/>
</machine>
