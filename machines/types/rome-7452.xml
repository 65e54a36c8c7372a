<?xml version="1.0" encoding="UTF-8"?>
<!--
  One EPYC 7452 in four NUMA domains.
  Kerncraft: Zen2_EPYC-7452.yml in github.com/RRZE-HPC/kerncraft, examples/machine-files. Its
  likwid-bench figures are given here with write-allocate.
-->
<machine version="1" name="rome-7452" cpu_model="AMD EPYC 7452 32-Core Processor"
         sockets="1" cores="32" numa_domains="4" memory_channels="8" clock="2.35e9">
  <ceiling name="flops_dp" cores="1" value="37.6e9" source="nominal 2.35 GHz x 16 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="75.2e9" source="nominal 2.35 GHz x 32 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="9.4e9" source="nominal 2.35 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="146.1e9" source="Kerncraft: likwid-bench daxpy"/>
  <ceiling name="l2" cores="1" value="125.8e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="l3" cores="1" value="104.1e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="1" value="31.65e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="2" value="36.48e9" source="Kerncraft: likwid-bench update"/>
  <ceiling name="memory" cores="32" value="143.5e9" source="Kerncraft: likwid-bench load"/>
  <level name="l1" size="32768" loads_per_cycle="2" overlaps="true" source="Kerncraft"/>
  <level name="l2" size="524288" width="32" full_duplex="true" overlaps="true" source="Kerncraft"/>
  <level name="l3" size="16777216" shared_by="4" width="24" overlaps="true" source="Kerncraft"/>
  <level name="memory" load_penalty="0.585" store_penalty="2.57" source="Kerncraft"/>
</machine>
