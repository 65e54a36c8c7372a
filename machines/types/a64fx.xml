<?xml version="1.0" encoding="UTF-8"?>
<!--
  A Fujitsu A64FX at 1.8 GHz. Linux names no CPU model on Arm, so select it by its name.
  Kerncraft: A64FX_qpace4.yml in github.com/RRZE-HPC/kerncraft, examples/machine-files. Its
  likwid-bench figures are given here with write-allocate.
-->
<machine version="1" name="a64fx"
         sockets="1" cores="48" numa_domains="4" clock="1.8e9">
  <ceiling name="flops_dp" cores="1" value="57.6e9" source="nominal 1.8 GHz x 32 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="115.2e9" source="nominal 1.8 GHz x 64 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="7.2e9" source="nominal 1.8 GHz x 4 flop/cycle"/>
  <ceiling name="l1" cores="1" value="135e9" source="Kerncraft: likwid-bench triad"/>
  <ceiling name="l2" cores="1" value="76.8e9" source="Kerncraft: likwid-bench triad"/>
  <ceiling name="memory" cores="1" value="58.52e9" source="Kerncraft: likwid-bench copy"/>
  <ceiling name="memory" cores="2" value="124.2e9" source="Kerncraft: likwid-bench triad"/>
  <ceiling name="memory" cores="3" value="171.3e9" source="Kerncraft: likwid-bench triad"/>
  <ceiling name="memory" cores="4" value="189.1e9" source="Kerncraft: likwid-bench copy"/>
  <ceiling name="memory" cores="6" value="204.6e9" source="Kerncraft: likwid-bench daxpy"/>
  <ceiling name="memory" cores="8" value="218.2e9" source="Kerncraft: likwid-bench load"/>
  <ceiling name="memory" cores="12" value="227.5e9" source="Kerncraft: likwid-bench load"/>
</machine>
