<?xml version="1.0" encoding="UTF-8"?>
<!--
  One NVIDIA A100 with 40 GB, at its boost clock and without its tensor cores.
  BabelStream: github.com/UoB-HPC/performance-portability.
-->
<machine version="1" name="a100" gpu_model="*A100*40GB" memory_peak="1555e9" clock="1.41e9">
  <ceiling name="flops_dp" cores="1" value="9745.9e9" source="nominal 108 SMs x 64 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="19492e9" source="nominal 108 SMs x 128 flop/cycle"/>
  <ceiling name="l1" cores="1" value="19492e9" source="nominal 108 SMs x 128 B/cycle"/>
  <ceiling name="l2" cores="1" value="7219.2e9" source="nominal 5120 B/cycle"/>
  <ceiling name="memory" cores="1" value="1370.2e9" source="BabelStream triad, Deakin et al., P3HPC 2020"/>
</machine>
