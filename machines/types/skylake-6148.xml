<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two Xeon Gold 6148, without sub-NUMA clustering.
  Kerncraft: SkylakeSP_Gold-6148.yml in github.com/RRZE-HPC/kerncraft, examples/machine-files.
  Its likwid-bench figures are given here with write-allocate.
-->
<machine version="1" name="skylake-6148" cpu_model="Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz"
         sockets="2" cores="40" numa_domains="2" memory_channels="6" clock="2.4e9">
  <ceiling name="flops_dp" cores="1" value="76.8e9" source="nominal 2.4 GHz x 32 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="153.6e9" source="nominal 2.4 GHz x 64 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="9.6e9" source="nominal 2.4 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="281.6e9" source="Kerncraft: likwid-bench daxpy"/>
  <ceiling name="l2" cores="1" value="110.9e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="l3" cores="1" value="48.12e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="1" value="24.85e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="2" value="46.48e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="3" value="65.28e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="4" value="76.97e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="6" value="89.77e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="8" value="96.14e9" source="Kerncraft: likwid-bench daxpy"/>
  <ceiling name="memory" cores="10" value="107.7e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="memory" cores="12" value="116.5e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="memory" cores="16" value="120.6e9" source="Kerncraft: likwid-bench load"/>
  <level name="l1" size="32768" loads_per_cycle="2" source="Kerncraft"/>
  <level name="l2" size="1048576" width="64" source="Kerncraft"/>
  <level name="l3" size="28835840" shared_by="20" width="16" full_duplex="true" source="Kerncraft"/>
  <level name="memory" source="Kerncraft"/>
</machine>
