<?xml version="1.0" encoding="UTF-8"?>
<!--
  An NVIDIA Grace CPU Superchip. Linux names no CPU model on Arm, so select it by its name.
  NVIDIA: github.com/NVIDIA/grace-cpu-benchmarking-guide, foundations/STREAM and FMA. Grace
  avoids write-allocates (Laukemann et al., arXiv 2409.08108), so the triad is the whole
  traffic.
-->
<machine version="1" name="grace-superchip"
         sockets="2" cores="144" numa_domains="2" clock="3.3e9">
  <ceiling name="flops_dp" cores="1" value="52.8e9" source="nominal 3.3 GHz x 16 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="105.6e9" source="nominal 3.3 GHz x 32 flop/cycle"/>
  <ceiling name="flops_scalar" cores="1" value="26.4e9" source="nominal 3.3 GHz x 8 flop/cycle"/>
  <ceiling name="memory" cores="144" value="806.8e9" source="NVIDIA: triad, sample run"/>
</machine>
